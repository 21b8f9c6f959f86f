#pragma once

#include <cmath>

#include "core/base/math.h"
#include "core/base/random.h"

namespace tarn {

/// Returns smooth value noise in [0, 1), with a feature size of about one unit.
inline double sampleValueNoise(const Vec2& point, uint64_t seed) {
  const Vec2 cell = point.array().floor();
  const Vec2 t = point - cell;
  const auto getCornerValue = [&](int i, int j) {
    return hashToUniform(seed, static_cast<int64_t>(cell.x()) + i, static_cast<int64_t>(cell.y()) + j);
  };
  const auto interpolateRow = [&](int j) {
    return mix(getCornerValue(0, j), getCornerValue(1, j), smoothstep(0.0, 1.0, t.x()));
  };
  return mix(interpolateRow(0), interpolateRow(1), smoothstep(0.0, 1.0, t.y()));
}

/// Sums octaves of value noise, each with half the amplitude and twice the frequency of the previous one,
/// rotated so that their lattices do not align.
inline double sampleFractalNoise(Vec2 point, uint64_t seed, int octaveCount) {
  double sum = 0;
  double weightSum = 0;
  double weight = 1;
  for (int octave = 0; octave < octaveCount; ++octave, weight /= 2) {
    sum += weight * sampleValueNoise(point, seed + octave);
    weightSum += weight;
    point = Vec2(1.6 * point.x() - 1.2 * point.y(), 1.2 * point.x() + 1.6 * point.y());
  }
  return sum / weightSum;
}

}  // namespace tarn
