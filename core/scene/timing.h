#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tarn {

class SettingsReader;

struct Timing {
  double fps = 30;
  int frames = 30;
  double stepRate = 60;
  double start = 0;

  [[nodiscard]] double getFrameTime(int frame) const { return start + frame / fps; }
  [[nodiscard]] double getStepTime(int64_t step) const {
    return start + static_cast<double>(step) / stepRate;
  }
  /// Multiplies before dividing, with a tolerance of a few ULPs, so that rates such as 29.97 never round down
  /// a step.
  [[nodiscard]] int64_t getFrameStep(int frame) const {
    return static_cast<int64_t>(std::floor(frame * stepRate / fps * (1 + 0x1p-50)));
  }
  /// Returns the step of an event at `time`: the nearest step, and at least 1.
  [[nodiscard]] int64_t getNearestStep(double time) const {
    return std::max<int64_t>(1, static_cast<int64_t>(std::floor((time - start) * stepRate + 0.5)));
  }
};

void declareSettings(SettingsReader& reader, Timing& timing);

/// Parses `7`, `1-120`, `1-100x10`, or a comma-separated list of those forms. Returns sorted, unique frames.
/// Throws `InputError`.
std::vector<int> parseFrames(std::string_view text);

/// The inverse of `parseFrames`.
std::string formatFrames(const std::vector<int>& frames);

}  // namespace tarn
