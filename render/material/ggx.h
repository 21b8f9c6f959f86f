#pragma once

#include <algorithm>

#include "core/base/directions.h"

// Walter and others, "Microfacet Models for Refraction through Rough Surfaces", 2007, with Smith's
// height-correlated shadowing. Z is the surface's normal.
namespace tarn {

class Ggx {
 public:
  /// Alpha is the square of `roughness`, clamped above zero.
  explicit Ggx(double roughness) : alpha_(std::max(1e-3, square(roughness))) {}

  /// Returns the pdf of `microNormal` among the normals visible from `wo`.
  [[nodiscard]] double evaluateVisiblePdf(const Vec3& wo, const Vec3& microNormal) const {
    const double stretched = microNormal.head<2>().squaredNorm() / square(alpha_) + square(microNormal.z());
    return wo.dot(microNormal) / (kPi * square(alpha_ * stretched) * wo.z() * (1 + computeLambda(wo)));
  }

  /// Returns the fraction of the microfacets visible from `wo` that are also visible from `wi`: G2 / G1.
  [[nodiscard]] double evaluateShadowing(const Vec3& wo, const Vec3& wi) const {
    const double inverseMasking = 1 + computeLambda(wo);
    return inverseMasking / (inverseMasking + computeLambda(wi));
  }

  /// Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023.
  [[nodiscard]] Vec3 sampleVisibleNormal(const Vec3& wo, const Vec2& u) const {
    const Vec3 scale(alpha_, alpha_, 1);
    const Vec3 view = wo.cwiseProduct(scale).normalized();
    return (view + createDirectionFromZ(1 - u.x() * (1 + view.z()), u.y())).cwiseProduct(scale).normalized();
  }

 private:
  [[nodiscard]] double computeLambda(const Vec3& w) const {
    return (std::sqrt(1 + square(alpha_) * w.head<2>().squaredNorm() / square(w.z())) - 1) / 2;
  }

  double alpha_;
};

}  // namespace tarn
