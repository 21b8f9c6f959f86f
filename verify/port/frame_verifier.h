#pragma once

#include "core/compare/comparison.h"
#include "verify/port/port.h"

namespace tarn::port {

/// The formats that a value is rounded to between the port's arithmetic and Tarn.
struct RoundingModel {
  std::vector<Encoding> formats;
  float maxError = INFINITY;  ///< A larger rounding error is a fault in any format.
  /// Shader outputs are read before the target rounds them, unless the shader rounds them itself.
  bool onlyIfRounded = false;

  float flushThreshold = 0;  ///< Smaller magnitudes may be flushed to 0.

  [[nodiscard]] float getError(float value) const;
  /// Returns the error bound for any value up to `magnitude`.
  [[nodiscard]] float getErrorUpTo(float magnitude) const { return getError(magnitude) + flushThreshold; }
};

/// A frame comparison that also records whether the expected frames had enough signal to detect a fault.
class FrameVerifier {
 public:
  FrameVerifier(std::string name, const Port& port, bool keepImages)
      : name_(std::move(name)), extraTolerance_(port.extraTolerance), keepImages_(keepImages) {}

  const FrameDifference& addFrame(int frame, const Image& expected, const Image& actual,
                                  const ErrorBound& bound, const RoundingModel& rounding);

  [[nodiscard]] bool hasPassed() const { return comparison_ && comparison_->hasPassed(); }
  Comparison& getComparison() { return getOrCreateComparison({}); }
  /// Returns whether any expected frame differed from a constant image by more than its error bound.
  [[nodiscard]] bool hasSignal() const { return hasSignal_; }

 private:
  Comparison& getOrCreateComparison(const Tolerance& tolerance);

  std::string name_;
  Tolerance extraTolerance_;
  bool keepImages_;
  bool hasSignal_ = false;
  std::optional<Comparison> comparison_;
};

}  // namespace tarn::port
