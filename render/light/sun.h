#pragma once

#include <array>
#include <vector>

#include "core/base/directions.h"
#include "core/scene/scene.h"

namespace tarn {

/// A distant disc of uniform radiance.
struct Sun {
  Cone disc;
  Rgb radiance;

  explicit Sun(const Scene& scene);

  /// Returns the radiance along `direction`, with the sun's power spread over at least `minHalfAngle`
  /// radians.
  [[nodiscard]] Rgb evaluateRadiance(const Vec3& direction, double minHalfAngle) const;

  [[nodiscard]] bool isEmitting() const { return (radiance > 0).any(); }
  [[nodiscard]] double getPower() const { return computeLuminance(radiance) * disc.getSolidAngle(); }
};

/// Returns the direction toward the sun from under flat water.
Vec3 refractSunDirection(const Vec3& toSun, double ior);

/// Samples directions toward the sun from under smooth water: in cones about the direction refracted by flat
/// water, as wide as the waves can deflect it. This is only importance sampling, so it adds no bias.
class RefractedSunSampler {
 public:
  RefractedSunSampler(const SunSettings& sun, double ior, double typicalSlope, double maxSlope);

  [[nodiscard]] Vec3 sample(Vec2 u) const;
  [[nodiscard]] double evaluatePdf(const Vec3& direction) const;

 private:
  std::vector<Cone> cones_;
};

}  // namespace tarn
