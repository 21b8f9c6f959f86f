#pragma once

#include <optional>
#include <string>

#include "core/base/image.h"

// Each check returns a message on how the images differ, or `nullopt` if they match. NaN never matches, nor
// does a different size or channel count.
namespace tarn {

using Mismatch = std::optional<std::string>;

Mismatch compareBits(const Image& expected, const Image& actual);

struct PeakTolerance {
  double peakFraction;     ///< Max error, relative to the largest expected magnitude.
  double outlierFraction;  ///< Of texels that may exceed it, as at silhouettes.
};

Mismatch compareWithTolerance(const Image& expected, const Image& actual, PeakTolerance tolerance);

/// A Monte Carlo estimate: each pixel's mean, and the variance of that mean.
struct MeanVarianceImage {
  Image mean;
  Image variance;
};

/// Tests whether two renders estimate the same image: a z-test of each channel, on square blocks of every
/// size from 4 pixels per side to the whole image. `actual` also fails if its variance is much higher, as it
/// would then pass any z-test.
Mismatch compareEstimates(const MeanVarianceImage& expected, const MeanVarianceImage& actual);

}  // namespace tarn
