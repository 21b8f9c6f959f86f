#include "core/compare/comparison.h"

#include <format>

namespace tarn {

Comparison::Comparison(std::string name, Tolerance tolerance, bool keepImages)
    : name_(std::move(name)),
      tolerance_(std::move(tolerance)),
      keepImages_(keepImages),
      reportFrames_(tolerance_.degrees || tolerance_.flip) {}

const FrameDifference& Comparison::addFrame(int frame, const Image& expected, const Image& actual,
                                            const Tolerance& tolerance, const Image* extraLimit) {
  std::optional<Grid> errors;
  if (keepImages_) errors.emplace(expected.size());
  FrameDifference& difference = frames_.emplace_back(
      compareFrame(expected, actual, tolerance, extraLimit, errors ? &*errors : nullptr));
  difference.frame = frame;
  if (errors && (difference.failureReason.empty() || difference.firstNonFinite)) {
    reportFrames_.addFrame(difference, expected, actual, *errors);
  }
  return difference;
}

void Comparison::addMissingFrame(int frame, std::string reason) {
  frames_.push_back({.frame = frame, .failureReason = std::move(reason)});
}

void Comparison::requireSignal() {
  const auto hasSignal = [&](const FrameDifference& frame) {
    return frame.peakMagnitude >
           tolerance_.computeLimit(static_cast<float>(frame.peakMagnitude), frame.peakMagnitude);
  };
  if (std::ranges::any_of(frames_, hasSignal)) return;
  for (FrameDifference& frame : frames_) {
    if (!frame.passed || frame.maxError == 0 || frame.peakMagnitude == 0) continue;
    frame.passed = false;
    frame.failureReason = std::format(
        "the expected values reach only {:.3g}, so a blank image would be within the tolerance; save more "
        "bits",
        frame.peakMagnitude);
  }
}

std::optional<int> Comparison::getFirstFailedFrame() const {
  const FrameDifference* failure = findFirstFailure();
  return failure != nullptr ? std::optional(failure->frame) : std::nullopt;
}

const FrameDifference* Comparison::findFirstFailure() const {
  const auto failure = std::ranges::find(frames_, false, &FrameDifference::passed);
  return failure == frames_.end() ? nullptr : &*failure;
}

const FrameDifference* Comparison::findWorstFrame() const {
  const auto worst = std::ranges::max_element(frames_, {}, [](const FrameDifference& frame) {
    return std::pair(frame.failureReason.empty(), frame.flip ? frame.flip->mean : frame.rmse);
  });
  return worst == frames_.end() || !worst->failureReason.empty() ? nullptr : &*worst;
}

}  // namespace tarn
