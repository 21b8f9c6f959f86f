#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <string>

#include "core/base/interrupt.h"

namespace tarn::cli {

/// Shows a job's progress on standard error: a bar on a terminal, and an occasional plain line in a log.
class Progress {
 public:
  Progress(std::string label, size_t totalCount, bool quiet, std::string_view unit = "frames");
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Updates the display. `completedCount` may be fractional. Thread-safe.
  void update(double completedCount);

  [[nodiscard]] double getElapsedSeconds() const;

 private:
  void clearBar() const;

  std::string label_;
  size_t totalCount_;
  std::string_view unit_;
  bool quiet_;
  bool isTerminal_;
  std::atomic<bool> isBarVisible_ = false;
  double nextPrintTime_;
  std::optional<double> setupSeconds_;  ///< One-time cost, excluded from the estimate.
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex printMutex_;
  InterruptCleanup interruptCleanup_;
};

/// Formats `seconds` as `4.2 s`, `3 min 05 s` or `2 h 10 min`.
std::string formatDuration(double seconds);

}  // namespace tarn::cli
