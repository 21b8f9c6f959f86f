#pragma once

#include <optional>
#include <string>

#include "core/base/grid_domain.h"
#include "core/base/image.h"
#include "core/base/tolerance.h"

namespace tarn {

/// One value of a frame. `error` and `limit` are in the tolerance's unit: the value's own, degrees or FLIP.
struct TexelError {
  Size2 texel = Size2::Zero();
  int channel = 0;
  float expected = 0;
  float actual = 0;
  float error = 0;
  float limit = 0;
};

struct FlipScore {
  double mean = 0;
  double weightedMedian = 0;
  double max = 0;
  int exposureCount = 0;  ///< For HDR: exposures evaluated, between these stops.
  double firstStop = 0;
  double lastStop = 0;
};

struct FrameDifference {
  int frame = 0;
  bool passed = false;
  /// Why the frame has no statistics: it is missing, has different dimensions, or is not finite.
  std::string failureReason{};
  std::optional<TexelError> firstNonFinite{};

  int64_t texelCount = 0;
  int64_t exceededCount = 0;    ///< Texels over the limit,
  int64_t edgeExemptCount = 0;  ///< excluding these, which the edge allowance accepts.
  double peakMagnitude = 0;     ///< The largest expected magnitude.
  double rmse = 0;
  double maxError = 0;
  TexelError worstTexel{};  ///< Max error among texels over the limit, or else among all.
  TexelRect worstTile{Size2::Zero(), Size2::Zero()};
  double worstTileError = 0;  ///< Its RMSE, or its mean FLIP.
  std::optional<FlipScore> flip{};

  /// Returns a one-line message on the worst error.
  [[nodiscard]] std::string describe() const;
};

/// Compares the channels that `expected` has; `actual` may have more. NaN and infinity never pass.
/// `extraLimit` is added to the limit of each value. `errors` receives each texel's error.
FrameDifference compareFrame(const Image& expected, const Image& actual, const Tolerance& tolerance,
                             const Image* extraLimit = nullptr, Grid* errors = nullptr);

}  // namespace tarn
