#pragma once

#include <map>
#include <vector>

#include "core/compare/frame_difference.h"

namespace tarn {

/// One frame, as a report shows it. A large frame is downsampled to the texel of max error in each block.
struct ReportFrame {
  Size2 size;
  int blockSize;  ///< Texels per side.
  int channelCount;
  std::vector<float> values;     ///< For each block: the expected channels, the actual ones, and any error.
  std::vector<uint8_t> offsets;  ///< Per block, if downsampled: the texel's column and row in it.

  ReportFrame(const Image& expected, const Image& actual, const Grid& errors, bool storesErrors);
};

/// Selects the frames of a report, in bounded memory: the first failed frame, the worst frame, and evenly
/// spaced frames.
class ReportFrameSelector {
 public:
  /// Set `storesErrors` if the errors are not simply the difference of the values, such as angles.
  explicit ReportFrameSelector(bool storesErrors) : storesErrors_(storesErrors) {}

  /// The images must have the same size. Frames must be added in order.
  void addFrame(const FrameDifference& difference, const Image& expected, const Image& actual,
                const Grid& errors);

  /// Calls `visit(frame, reportFrame)` in frame order.
  template <class Visitor>
  void forEachFrame(Visitor visit) const {
    for (const auto& [index, entry] : entries_) visit(entry.frame, entry.reportFrame);
  }

 private:
  struct Entry {
    int frame;
    ReportFrame reportFrame;
  };

  [[nodiscard]] bool isSelected(int index) const {
    return index % stride_ == 0 || index == firstFailedIndex_ || index == worstIndex_;
  }

  bool storesErrors_;
  std::map<int, Entry> entries_;  ///< By index in the sequence.
  int frameCount_ = 0;
  int stride_ = 1;
  int firstFailedIndex_ = -1;
  int worstIndex_ = -1;
  double maxRmse_ = -1;
};

}  // namespace tarn
