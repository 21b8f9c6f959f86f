#pragma once

#include <cmath>

#include "core/base/math.h"

namespace tarn {

/// Unpolarised light at a smooth boundary between two dielectrics.
class Fresnel {
 public:
  /// `ior` is the relative index of refraction: transmitted side over incident side.
  Fresnel(double cosIncident, double ior) : cosIncident_(cosIncident), ior_(ior) {
    const double cosTransmittedSquared = 1 - (1 - square(cosIncident)) / square(ior);
    if (cosTransmittedSquared <= 0) return;
    cosTransmitted_ = std::sqrt(cosTransmittedSquared);
    const double perpendicular =
        (cosIncident - ior * cosTransmitted_) / (cosIncident + ior * cosTransmitted_);
    const double parallel = (ior * cosIncident - cosTransmitted_) / (ior * cosIncident + cosTransmitted_);
    reflectance_ = (square(perpendicular) + square(parallel)) / 2;
  }

  /// Returns 1 under total internal reflection.
  [[nodiscard]] double getReflectance() const { return reflectance_; }

  /// Applies Snell's law. `wo` and `normal` both point to the incident side.
  [[nodiscard]] Vec3 refract(const Vec3& wo, const Vec3& normal) const {
    return (cosIncident_ / ior_ - cosTransmitted_) * normal - wo / ior_;
  }

 private:
  double cosIncident_;
  double ior_;
  double cosTransmitted_ = 0;
  double reflectance_ = 1;
};

}  // namespace tarn
