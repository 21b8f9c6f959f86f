#pragma once

#include "core/base/grid_view.h"

// Arguments of the FLIP kernels. Plain data only: see lanes.h.
namespace tarn {

/// Rows are filtered four vectors at a time, so their widths are multiples of this.
constexpr int kFlipBlockWidth = 4 * kMaxLanes;

/// One row of colours, changed in place from linear RGB to luminance and two opponent channels.
struct FlipColorRow {
  float *r, *g, *b;
  float exposure;  ///< Gain before tone mapping; 0 disables it, for colours already in [0, 1].
};

/// One image row after perceptual filtering.
struct FlipFilteredRow {
  const float *y, *redGreen, *blueYellow;
  const float *edgeX, *edgeY, *pointX, *pointY;
};

struct FlipKernels {
  void (*convertToOpponent)(const FlipColorRow&, int width);
  /// result[i] = Σ weights[k] · taps[k][i]
  void (*sumWeightedTaps)(const float* const* taps, const float* weights, int count, float* result,
                          int width);
  /// Sets each of `errors` to the maximum of its current value and the pixel's FLIP error.
  void (*updateMaxErrors)(const FlipFilteredRow& reference, const FlipFilteredRow& test, float* errors,
                          int width);
};

extern const FlipKernels kScalarFlipKernels;
extern const FlipKernels kSse2FlipKernels;
extern const FlipKernels kAvx2FlipKernels;
extern const FlipKernels kAvx512FlipKernels;
extern const FlipKernels kNeonFlipKernels;

/// The ACES tone curve that HDR-FLIP uses: x·(a·x + b) / (x·(c·x + d) + e).
struct Aces {
  static constexpr float kA = 0.6F * 0.6F * 2.51F;
  static constexpr float kB = 0.6F * 0.03F;
  static constexpr float kC = 0.6F * 0.6F * 2.43F;
  static constexpr float kD = 0.6F * 0.59F;
  static constexpr float kE = 0.14F;
};

}  // namespace tarn
