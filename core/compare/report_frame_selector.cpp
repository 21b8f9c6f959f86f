#include "core/compare/report_frame_selector.h"

#include <utility>

namespace tarn {
namespace {

constexpr int kMaxReportFrameSide = 640;
constexpr size_t kMaxReportFrameBytes = size_t{16} << 20;

Size2 findWorstTexel(const TexelRect& block, const Image& actual, const Grid& errors) {
  Size2 worst = block.begin;
  for (int j = block.begin.y(); j < block.end.y(); ++j) {
    for (int i = block.begin.x(); i < block.end.x(); ++i) {
      if (!std::isfinite(actual[0](i, j))) return {i, j};
      if (errors(i, j) > errors(worst.x(), worst.y())) worst = {i, j};
    }
  }
  return worst;
}

}  // namespace

ReportFrame::ReportFrame(const Image& expected, const Image& actual, const Grid& errors, bool storesErrors)
    : size(expected.size()),
      blockSize((size.maxCoeff() - 1) / kMaxReportFrameSide + 1),
      channelCount(expected.getChannelCount()) {
  for (int j = 0; j < size.y(); j += blockSize) {
    for (int i = 0; i < size.x(); i += blockSize) {
      const Size2 origin(i, j);
      const Size2 texel = findWorstTexel({origin, (origin + blockSize).min(size)}, actual, errors);
      for (const Image* image : {&expected, &actual}) {
        for (int c = 0; c < channelCount; ++c) values.push_back((*image)[c](texel.x(), texel.y()));
      }
      if (storesErrors) values.push_back(errors(texel.x(), texel.y()));
      for (int axis = 0; blockSize > 1 && axis < 2; ++axis) offsets.push_back(texel[axis] - origin[axis]);
    }
  }
}

void ReportFrameSelector::addFrame(const FrameDifference& difference, const Image& expected,
                                   const Image& actual, const Grid& errors) {
  const int index = frameCount_++;
  if (!difference.passed && firstFailedIndex_ < 0) firstFailedIndex_ = index;
  if (difference.rmse > maxRmse_) {
    worstIndex_ = index;
    maxRmse_ = difference.rmse;
  }
  if (!isSelected(index)) return;

  const Entry& selected =
      entries_.emplace(index, Entry{difference.frame, {expected, actual, errors, storesErrors_}})
          .first->second;
  const size_t capacity =
      std::max<size_t>(2, kMaxReportFrameBytes / (selected.reportFrame.values.size() * sizeof(float)));
  while (std::cmp_greater_equal(index / stride_, capacity)) stride_ *= 2;
  std::erase_if(entries_, [&](const auto& entry) { return !isSelected(entry.first); });
}

}  // namespace tarn
