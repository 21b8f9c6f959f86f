#include "render/scene/camera.h"

#include "core/base/directions.h"

namespace tarn {

Camera::Camera(const Scene& scene, double time)
    : position_(scene.camera.position.evaluate(time)),
      forward_((scene.camera.lookAt.evaluate(time) - position_).normalized()),
      lensRadius_(scene.camera.aperture / 2),
      focusDistance_(scene.camera.focus.evaluate(time)) {
  if (focusDistance_ == 0) {
    focusDistance_ = std::max(kLength.min, (scene.camera.lookAt.evaluate(time) - position_).norm());
  }
  if (forward_.isZero()) forward_ = Vec3::UnitY();  // A moving camera may pass through the point it looks at.
  const bool isVertical = forward_.head<2>().norm() < 1e-9;
  const Vec2 size = scene.render.size.cast<double>();
  const double pixelSize = 2 * std::tan(radians(scene.camera.fov.evaluate(time) / 2)) / size.x();
  right_ = pixelSize * (isVertical ? Vec3::UnitX() : forward_.cross(Vec3::UnitZ()).normalized());
  down_ = forward_.cross(right_);
  topLeft_ = forward_ - (size.x() * right_ + size.y() * down_) / 2;
}

Ray Camera::generateRay(const Vec2& pixel, const Vec2& u) const {
  const Vec3 discSample = sampleCosineHemisphere(u);  // Uniform when projected along z.
  const Vec3 origin = (discSample.x() * right_ + discSample.y() * down_) * (lensRadius_ / right_.norm());
  return {origin, (focusDistance_ * unprojectToUnitDepth(pixel) - origin).normalized()};
}

Vec2 samplePixelFilter(PixelFilter filter, const Vec2& u) {
  switch (filter) {
    case PixelFilter::Box:
      return u.array() - 0.5;
    case PixelFilter::Tent:
      return u.unaryExpr([](double x) { return x < 0.5 ? std::sqrt(2 * x) - 1 : 1 - std::sqrt(2 - 2 * x); });
    default:
      constexpr double kSigma = 0.42;
      constexpr double kWithinThreeSigma = 0.98889;
      return kSigma * std::sqrt(-2 * std::log(1 - kWithinThreeSigma * u.x())) *
             createDirectionFromZ(0, u.y()).head<2>();
  }
}

}  // namespace tarn
