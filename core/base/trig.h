#pragma once

#include <array>
#include <cmath>

#include "core/base/math.h"
#include "core/base/sine_series.h"

namespace tarn {

using SinCos = BasicSinCos<double>;

/// Returns the sine and cosine of an angle in turns, within two ULP, and exact at quarter turns. Results are
/// bit-identical everywhere, whereas the C library's differ in the last bit between versions and processors.
inline SinCos computeSinCosTurns(double turns) {
  const double quarters = 4 * (turns - std::rint(turns));
  const double quadrant = std::rint(quarters);
  const auto [sine, cosine] = evaluateSinCosSeries((quarters - quadrant) * (kPi / 2));
  const std::array cycle{sine, cosine, -sine, -cosine};
  const int quadrantIndex = static_cast<int>(quadrant);
  return {cycle[quadrantIndex & 3], cycle[(quadrantIndex + 1) & 3]};
}

inline SinCos computeSinCosDegrees(double degrees) { return computeSinCosTurns(degrees / 360); }

/// Returns the unit vector at an angle of `turns` revolutions from +X toward +Y.
inline Vec2 turnsToDirection(double turns) {
  const auto [sine, cosine] = computeSinCosTurns(turns);
  return {cosine, sine};
}

/// Returns point `n` of `count` points distributed evenly over a disc, on a Vogel (golden-angle) spiral.
inline Vec2 sampleVogelDisc(int n, int count, double radius) {
  return radius * std::sqrt((n + 0.5) / count) * turnsToDirection(n * std::numbers::phi);
}

/// Returns the rotation about the fixed X axis, then Y, then Z.
inline Mat3 createEulerRotation(const Vec3& degrees) {
  const auto [sx, cx] = computeSinCosDegrees(degrees.x());
  const auto [sy, cy] = computeSinCosDegrees(degrees.y());
  const auto [sz, cz] = computeSinCosDegrees(degrees.z());
  return Mat3{{cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz},
              {cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz},
              {-sy, sx * cy, cx * cy}};
}

}  // namespace tarn
