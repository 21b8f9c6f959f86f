#pragma once

#include <cmath>

#include "core/base/math.h"

// Direction sampling and pdfs.
namespace tarn {

/// An orthonormal basis about a unit Z: Duff and others, "Building an Orthonormal Basis, Revisited", 2017.
class Basis {
 public:
  explicit Basis(const Vec3& z) : z_(z) {
    const double sign = std::copysign(1.0, z.z());
    const double a = -1 / (sign + z.z());
    const double b = z.x() * z.y() * a;
    x_ = {1 + sign * square(z.x()) * a, sign * b, -sign * z.x()};
    y_ = {b, sign + square(z.y()) * a, -z.y()};
  }

  [[nodiscard]] Vec3 toLocal(const Vec3& v) const { return {v.dot(x_), v.dot(y_), v.dot(z_)}; }
  [[nodiscard]] Vec3 toWorld(const Vec3& v) const { return v.x() * x_ + v.y() * y_ + v.z() * z_; }

 private:
  Vec3 x_, y_, z_;
};

/// Returns the unit vector with the given `z` and an azimuth of `turns` revolutions.
inline Vec3 createDirectionFromZ(double z, double turns) {
  const auto angle = static_cast<float>(2 * kPi * turns);  // Single precision suffices for sampling.
  const double radius = std::sqrt(std::max(0.0, 1 - square(z)));
  const Vec2 azimuth(std::cos(angle), std::sin(angle));
  // One Newton step restores the unit length in double precision, which a narrow cone needs.
  const Vec2 xy = azimuth * (radius * (1.5 - azimuth.squaredNorm() / 2));
  return {xy.x(), xy.y(), z};
}

/// Samples a direction with pdf z / pi.
inline Vec3 sampleCosineHemisphere(const Vec2& u) {
  return createDirectionFromZ(std::sqrt(1 - u.x()), u.y());
}

/// Reflects `wo`, which points away from the surface, about `normal`.
inline Vec3 reflect(const Vec3& wo, const Vec3& normal) { return 2 * wo.dot(normal) * normal - wo; }

/// The directions within an angle of an axis.
class Cone {
 public:
  Cone(const Vec3& axis, double halfAngle)
      : axis_(axis), basis_(axis), capHeight_(2 * square(std::sin(halfAngle / 2))) {}

  [[nodiscard]] const Vec3& getAxis() const { return axis_; }
  [[nodiscard]] double getSolidAngle() const { return 2 * kPi * capHeight_; }
  [[nodiscard]] bool contains(const Vec3& direction) const {
    return (direction - axis_).squaredNorm() <= 2 * capHeight_;
  }
  [[nodiscard]] Vec3 sample(const Vec2& u) const {
    return basis_.toWorld(createDirectionFromZ(1 - u.x() * capHeight_, u.y()));
  }
  [[nodiscard]] double evaluatePdf(const Vec3& direction) const {
    return contains(direction) ? 1 / getSolidAngle() : 0;
  }

 private:
  Vec3 axis_;
  Basis basis_;
  double capHeight_;  ///< 1 - cos(half angle).
};

}  // namespace tarn
