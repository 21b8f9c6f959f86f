#include "verify/port/frame_verifier.h"

#include <format>

#include "core/base/parallel.h"

namespace tarn::port {
namespace {

bool exceedsNoiseFloor(const Image& expected, const Image& texelBounds, const Tolerance& tolerance) {
  for (int c = 0; c < expected.getChannelCount(); ++c) {
    for (int j = 0; j < expected.height(); ++j) {
      for (int i = 0; i < expected.width(); ++i) {
        if (std::abs(expected[c](i, j) - expected[c](0, 0)) >
            2 * (tolerance.absolute + texelBounds[c](i, j))) {
          return true;
        }
      }
    }
  }
  return false;
}

Image computeTexelBounds(const Image& expected, const Image& actual, const Grid& localBounds,
                         const RoundingModel& rounding) {
  Image texelBounds(expected.size(), expected.getChannelCount(), Fill::Uninitialized);
  const auto isRounded = [&](float value) {
    return std::abs(rounding.formats[0].quantize(value) - value) < rounding.getError(value) / 64;
  };
  // Every tolerance already includes float32 rounding.
  const bool isLowPrecision =
      rounding.flushThreshold > 0 || std::ranges::any_of(rounding.formats, [](const Encoding& format) {
        return format.storage != Storage::F32;
      });
  parallelForRows(expected.size(), 20, [&](Range rows) {
    for (int c = 0; c < expected.getChannelCount(); ++c) {
      for (int j = rows.begin; j < rows.end; ++j) {
        std::ranges::copy(localBounds.row(j), texelBounds[c].row(j).begin());
        for (int i = 0; i < expected.width() && isLowPrecision && !rounding.formats.empty(); ++i) {
          const float value = actual[c](i, j);
          if (rounding.onlyIfRounded &&
              (std::abs(value - expected[c](i, j)) <= localBounds(i, j) || !isRounded(value))) {
            continue;
          }
          texelBounds[c](i, j) +=
              rounding.getError(std::abs(value) > std::abs(expected[c](i, j)) ? value : expected[c](i, j));
        }
      }
    }
  });
  return texelBounds;
}

}  // namespace

float RoundingModel::getError(float value) const {
  float sum = 0;
  for (const Encoding& format : formats) sum += format.getRoundingError(value);
  return std::min(sum, maxError) + (std::abs(value) < flushThreshold ? std::abs(value) : 0);
}

Comparison& FrameVerifier::getOrCreateComparison(const Tolerance& tolerance) {
  if (!comparison_) comparison_.emplace(name_, tolerance, keepImages_);
  return *comparison_;
}

const FrameDifference& FrameVerifier::addFrame(int frame, const Image& expected, const Image& actual,
                                               const ErrorBound& bound, const RoundingModel& rounding) {
  Tolerance tolerance = bound.tolerance;
  tolerance.absolute += extraTolerance_.absolute;
  tolerance.relative += extraTolerance_.relative;
  tolerance.edgeTexels = extraTolerance_.edgeTexels;
  for (const Encoding& format : rounding.formats) {
    tolerance.absolute += 0x1p-22 * std::abs(format.bias / format.gain);
    if (format.storage != Storage::F32 && !rounding.onlyIfRounded) {
      tolerance.reason += std::format("; plus one rounding to {}", getName(format.storage));
    }
  }
  if (extraTolerance_.absolute + extraTolerance_.relative + extraTolerance_.edgeTexels > 0) {
    tolerance.reason += "; plus the port's own [tolerance]";
  }
  Comparison& comparison = getOrCreateComparison(tolerance);
  if ((actual.size() != expected.size()).any() || actual.getChannelCount() < expected.getChannelCount()) {
    return comparison.addFrame(frame, expected, actual, tolerance);
  }

  const Image texelBounds = computeTexelBounds(expected, actual, bound.perTexel, rounding);
  hasSignal_ = hasSignal_ || exceedsNoiseFloor(expected, texelBounds, tolerance);
  if (bound.hasTies && tolerance.edgeTexels == 0) {
    const int64_t failingTexelCount = compareFrame(expected, actual, tolerance, &texelBounds).exceededCount;
    if (failingTexelCount > 0 && failingTexelCount <= computeMaxTieCount(expected)) tolerance.edgeTexels = 1;
  }
  return comparison.addFrame(frame, expected, actual, tolerance, &texelBounds);
}

}  // namespace tarn::port
