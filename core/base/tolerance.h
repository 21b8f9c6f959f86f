#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <string>

#include "core/base/storage.h"

namespace tarn {

/// FLIP viewing conditions and the maximum mean error.
struct FlipTolerance {
  double mean = 0.05;
  double pixelsPerDegree = 67.0206;  ///< A 4K monitor 0.7 m wide, from 0.7 m.
  bool isHdr = false;                ///< Radiance of any brightness, rather than linear colours in [0, 1].
  std::string_view isa{};            ///< Empty selects the best instruction set. Results are identical.

  /// Returns the per-tile limit, which detects a small, severe error that the mean of a large image would
  /// hide.
  [[nodiscard]] double getTileLimit() const { return 5 * mean; }
};

/// The allowed deviation of a value from the expected value. The terms are summed.
struct Tolerance {
  double absolute = 0;
  double relative = 0;              ///< Times the expected value's magnitude.
  double relativeToMaxChannel = 0;  ///< Times the texel's largest channel.
  double relativeToPeak = 0;        ///< Times the expected frame's maximum.
  double maxPeak = INFINITY;        ///< Caps that maximum, so a sun cannot loosen the limit.
  double ulps = 0;                  ///< ULPs of `storage` at the expected value.
  Storage storage = Storage::F32;

  /// Angular tolerance for directions; replaces the terms. The same angle in radians bounds the length error.
  std::optional<double> degrees{};
  /// Perceptual tolerance for images; replaces the terms.
  std::optional<FlipTolerance> flip{};

  int edgeTexels = 0;          ///< Allowed edge displacement, as from a mask's fill rule.
  double outlierFraction = 0;  ///< The fraction of texels that may exceed the limit.
  std::string reason{};

  /// Returns the sum of the terms except `relativeToMaxChannel`, for the expected `value` in a frame whose
  /// maximum is `peak`.
  [[nodiscard]] double computeLimit(float value, double peak) const;

  /// Returns a copy with `ulps` replaced by absolute and relative terms that are never smaller.
  [[nodiscard]] Tolerance convertUlpsToTerms() const;

  /// Formats the limit as text, without `reason`.
  [[nodiscard]] std::string formatLimit() const;
};

/// Returns the spacing of representable values of `storage` at `value`.
inline float getUlpSize(Storage storage, float value) {
  if (isUnorm(storage)) return storage == Storage::Unorm8 ? 1.0F / 255 : 1.0F / 65'535;
  const auto powerOfTwo = std::bit_cast<float>(std::bit_cast<uint32_t>(value) & 0x7F80'0000);
  return getTexelBytes(storage) == 2 ? std::max(powerOfTwo, 0x1p-14F) * 0x1p-10F : powerOfTwo * 0x1p-23F;
}

/// Returns the tolerance for a result that was computed in float32 and stored once.
Tolerance getStorageTolerance(Storage storage);

/// Returns the tolerance between two stored results whose individual tolerances are `a` and `b`.
Tolerance combineTolerances(const Tolerance& a, const Tolerance& b);

}  // namespace tarn
