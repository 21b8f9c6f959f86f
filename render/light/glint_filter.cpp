#include "render/light/glint_filter.h"

#include "render/scene/camera.h"

namespace tarn {

GlintFilter::GlintFilter(const RenderScene& renderScene)
    : renderScene_(renderScene),
      toSun_(renderScene.getFrame().scene.sun.direction),
      ior_(renderScene.getFrame().scene.water.ior) {
  const Scene& scene = renderScene.getFrame().scene;
  sampleSpacing_ =
      Camera(scene, renderScene.getFrame().time).getPixelAngle() / std::sqrt(scene.render.samples);
}

double GlintFilter::computeSunHalfAngle(const SurfaceInteraction& hit, const Vec3& rayDirection,
                                        const Vec3& airDirection, double pathLength, bool fromWater) const {
  constexpr double kRadiusInSpacings = 1.5;  // About seven samples then hit each glint.
  if (!hit.restPosition || (airDirection - toSun_).squaredNorm() > square(2 * kMaxHalfAngle)) return 0;
  const Vec2 restPosition = *hit.restPosition;

  // The change in the normal toward neighbouring samples. Distant waves put many slopes in one pixel, which
  // are divided among its samples.
  const Vec2 tangent = rayDirection.head<2>().isZero() ? Vec2::UnitX() : rayDirection.head<2>().normalized();
  const double samplesPerAxis = std::sqrt(renderScene_.getFrame().scene.render.samples);
  const double pixelFootprint = sampleSpacing_ * samplesPerAxis * pathLength;
  const auto computeNormalDelta = [&](const Vec2& step) {
    return (renderScene_.evaluateWater(restPosition + step).normal - hit.shadingNormal).norm();
  };
  const double normalDelta =
      std::max(computeNormalDelta(tangent * pixelFootprint / std::max(std::abs(rayDirection.z()), 0.02)),
               computeNormalDelta(tangent.unitOrthogonal() * pixelFootprint));
  // Reflection doubles the change. Refraction magnifies it without bound toward the boundary of Snell's
  // window.
  const double gain = fromWater ? ior_ * std::abs(rayDirection.z()) / std::max(airDirection.z(), 0.1) - 1 : 2;
  return std::min(kMaxHalfAngle,
                  kRadiusInSpacings * (std::abs(gain) * normalDelta / samplesPerAxis + sampleSpacing_));
}

}  // namespace tarn
