#pragma once

#include "render/scene/render_scene.h"

namespace tarn {

/// A sun glint on curved water can be far smaller than a pixel, so that one sample in thousands hits it, as a
/// firefly. Spreading the same power over a wider disc lets several samples of the pixel hit it. The glint
/// grows to about the sample spacing, so the blur decreases with both resolution and sample count.
class GlintFilter {
 public:
  explicit GlintFilter(const RenderScene& renderScene);

  /// Returns the sun's required half-angle in radians, seen along `airDirection` from `hit` on the surface,
  /// `pathLength` metres from the camera. Returns 0 if the widened sun cannot cover `airDirection`.
  [[nodiscard]] double computeSunHalfAngle(const SurfaceInteraction& hit, const Vec3& rayDirection,
                                           const Vec3& airDirection, double pathLength, bool fromWater) const;

  static constexpr double kMaxHalfAngle = 0.15;

 private:
  const RenderScene& renderScene_;
  Vec3 toSun_;
  double ior_;
  double sampleSpacing_;  ///< In radians from the camera.
};

}  // namespace tarn
