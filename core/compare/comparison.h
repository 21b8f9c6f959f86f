#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/compare/report_frame_selector.h"

namespace tarn {

/// Compares two sequences frame by frame, in order. It stores statistics, not images.
class Comparison {
 public:
  /// `keepImages` retains frames for the HTML report.
  Comparison(std::string name, Tolerance tolerance, bool keepImages = false);

  const FrameDifference& addFrame(int frame, const Image& expected, const Image& actual) {
    return addFrame(frame, expected, actual, tolerance_);
  }
  /// Uses `tolerance` for this frame only. See `compareFrame`.
  const FrameDifference& addFrame(int frame, const Image& expected, const Image& actual,
                                  const Tolerance& tolerance, const Image* extraLimit = nullptr);
  /// Records a frame that cannot be compared as failed.
  void addMissingFrame(int frame, std::string reason);

  /// Fails every frame with a nonzero error, if the tolerance is so wide that blank frames would have passed.
  void requireSignal();

  [[nodiscard]] const std::string& getName() const { return name_; }
  [[nodiscard]] const Tolerance& getTolerance() const { return tolerance_; }
  [[nodiscard]] const std::vector<FrameDifference>& getFrames() const { return frames_; }
  [[nodiscard]] const ReportFrameSelector& getReportFrames() const { return reportFrames_; }

  /// Returns false if there are no frames.
  [[nodiscard]] bool hasPassed() const { return !frames_.empty() && findFirstFailure() == nullptr; }
  [[nodiscard]] std::optional<int> getFirstFailedFrame() const;
  /// Both return null if there is no such frame. The worst frame has the largest RMSE, or mean FLIP.
  [[nodiscard]] const FrameDifference* findFirstFailure() const;
  [[nodiscard]] const FrameDifference* findWorstFrame() const;

  /// If set, the comparison is reported but does not affect the verdict.
  bool isAdvisory = false;

 private:
  std::string name_;
  Tolerance tolerance_;
  bool keepImages_;
  std::vector<FrameDifference> frames_;
  ReportFrameSelector reportFrames_;
};

}  // namespace tarn
