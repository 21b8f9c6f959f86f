#include "render/scene/culling_view.h"

#include "core/scene/terrain.h"
#include "render/scene/camera.h"

namespace tarn {

CullingView::CullingView(const Scene& scene, double time, LodPolicy lodPolicy)
    : lodPolicy(lodPolicy),
      toSun_(scene.sun.direction),
      minReceiverHeight_(scene.terrain ? std::min(scene.terrain->minHeight, scene.water.level)
                                       : -kCoordinate.max) {
  const Camera camera(scene, time);
  eye = camera.getWorldPosition();
  pixelAngle = camera.getPixelAngle();
  if (lodPolicy == LodPolicy::PathTracer) return;

  const Vec2 size = scene.render.size.cast<double>();
  std::array corners{camera.generateRay({0, 0}).direction, camera.generateRay({size.x(), 0}).direction,
                     camera.generateRay(size).direction, camera.generateRay({0, size.y()}).direction};
  frusta_.emplace_back(eye, corners);
  if (!scene.water.visible) return;
  for (Vec3& corner : corners) corner.z() = -corner.z();
  frusta_.emplace_back(appendZ(eye.head<2>(), 2 * scene.water.level - eye.z()), corners);
}

Overlap CullingView::classifyBox(const Box3& box) const {
  if (lodPolicy == LodPolicy::PathTracer) return Overlap::Inside;
  const double shadowLength =
      toSun_.z() > 0 ? std::max(0.0, box.max().z() - minReceiverHeight_) / toSun_.z() : 0;
  const Box3 shadowBounds = box.merged(box.translated(-shadowLength * toSun_));
  Overlap result = Overlap::Outside;
  for (const Frustum& frustum : frusta_) {
    if (frustum.classifyBox(box) == Overlap::Inside) return Overlap::Inside;
    if (frustum.classifyBox(shadowBounds) != Overlap::Outside) result = Overlap::Partial;
  }
  return result;
}

}  // namespace tarn
