#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/base/grid.h"

namespace tarn {

/// Copies `values` to every `stride`th float of `output`.
inline void copyStrided(std::span<const float> values, float* output, size_t stride) {
  for (size_t n = 0; n < values.size(); ++n) output[n * stride] = values[n];
}

/// One grid for a scalar, or three for a colour or a vector. Row 0 is the first row of the file.
class Image {
 public:
  Image(const Size2& size, int channelCount, Fill fill = Fill::Zeros) {
    for (int c = 0; c < channelCount; ++c) channels_.emplace_back(size, fill);
  }
  explicit Image(std::vector<Grid> channels) : channels_(std::move(channels)) {}
  explicit Image(Grid channel) { channels_.push_back(std::move(channel)); }

  [[nodiscard]] Size2 size() const { return channels_.front().size(); }
  [[nodiscard]] int width() const { return size().x(); }
  [[nodiscard]] int height() const { return size().y(); }
  [[nodiscard]] int getChannelCount() const { return static_cast<int>(channels_.size()); }

  Grid& operator[](int channel) { return channels_[channel]; }
  const Grid& operator[](int channel) const { return channels_[channel]; }
  VectorViews getViews() { return {channels_[0].getView(), channels_[1].getView(), channels_[2].getView()}; }

  /// Returns the colour at (i, j). A single-channel image reads as grey.
  [[nodiscard]] Rgb getRgb(int i, int j) const {
    if (getChannelCount() == 1) return Rgb::Constant(channels_[0](i, j));
    return {channels_[0](i, j), channels_[1](i, j), channels_[2](i, j)};
  }
  void setRgb(int i, int j, const Rgb& value) {
    for (int c = 0; c < getChannelCount(); ++c) channels_[c](i, j) = value[c];
  }

  /// Returns the maximum absolute value in the first `maxChannels` channels, or NaN if any texel there is
  /// NaN.
  [[nodiscard]] float computeMaxMagnitude(size_t maxChannels = SIZE_MAX) const {
    float maxMagnitude = 0;
    for (const Grid& channel : std::span(channels_).first(std::min(maxChannels, channels_.size()))) {
      if (!std::isnan(maxMagnitude)) {
        maxMagnitude = std::max(tarn::computeMaxMagnitude(channel), maxMagnitude);
      }
    }
    return maxMagnitude;
  }

  /// Writes `rows` to `output` with interleaved channels, the layout of files and GPUs.
  void interleaveRows(Range rows, float* output) const {
    for (int j = rows.begin; j < rows.end; ++j, output += channels_.size() * width()) {
      for (int c = 0; c < getChannelCount(); ++c) {
        copyStrided(channels_[c].row(j), output + c, getChannelCount());
      }
    }
  }

 private:
  std::vector<Grid> channels_;
};

}  // namespace tarn
