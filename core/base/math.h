#pragma once

#include <algorithm>
#include <numbers>

#include <Eigen/Core>
#include <Eigen/Geometry>

namespace tarn {

// Metres and seconds, right-handed, Z up. World-space positions are doubles.
using Vec2 = Eigen::Vector2d;
using Vec3 = Eigen::Vector3d;
using Mat3 = Eigen::Matrix3d;
using Transform = Eigen::AffineCompact3d;
using Box2 = Eigen::AlignedBox2d;
using Box3 = Eigen::AlignedBox3d;
using Size2 = Eigen::Array2i;
using Rgb = Eigen::Array3f;  ///< Linear, with the primaries of sRGB.

constexpr double kPi = std::numbers::pi;

template <class T>
constexpr T square(T x) {
  return x * x;
}

template <class T, class Weight>
T mix(const T& from, const T& to, Weight weight) {
  return from + (to - from) * weight;
}

template <class T>
constexpr T smoothstep(T from, T to, T x) {
  const T t = std::clamp<T>((x - from) / (to - from), 0, 1);
  return t * t * (3 - 2 * t);
}

constexpr double radians(double degrees) { return degrees * (kPi / 180); }

inline Vec3 appendZ(const Vec2& point, double z) { return {point.x(), point.y(), z}; }

inline float computeLuminance(const Rgb& color) { return (color * Rgb(0.2126F, 0.7152F, 0.0722F)).sum(); }

struct Ray {
  Vec3 origin;
  Vec3 direction;

  [[nodiscard]] Vec3 at(double distance) const { return origin + distance * direction; }
  /// Returns the transformed ray. Ray parameters are preserved, so the direction may lose its unit length.
  [[nodiscard]] Ray applyTransform(const Transform& transform) const {
    return {transform * origin, transform.linear() * direction};
  }
};

}  // namespace tarn
