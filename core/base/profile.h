#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>

namespace tarn {

class ScopedTimer;

/// Accumulates the `ScopedTimer` intervals of the current thread during its lifetime. Parallel work counts as
/// the time that this thread waits for it.
class Profile {
 public:
  Profile();
  ~Profile();
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;

  /// Returns exclusive seconds by stage. Time outside every timer is reported as "other".
  std::map<std::string, double, std::less<>> getStageSeconds();

 private:
  friend class ScopedTimer;

  /// Adds the time since the last switch to the current stage, activates `stage`, and returns the previous
  /// stage.
  std::string_view switchStage(std::string_view stage);

  Profile* outerProfile_;
  std::map<std::string, double, std::less<>> seconds_;
  std::string_view stage_ = "other";
  std::chrono::steady_clock::time_point stageStart_ = std::chrono::steady_clock::now();
};

/// Attributes the current thread's time to `stage` until destruction. Has no effect without an active
/// `Profile`. The `stage` string must outlive the timer.
class ScopedTimer {
 public:
  explicit ScopedTimer(std::string_view stage);
  ~ScopedTimer();
  ScopedTimer(const ScopedTimer&) = delete;
  ScopedTimer& operator=(const ScopedTimer&) = delete;

 private:
  Profile* profile_;
  std::string_view outerStage_;
};

}  // namespace tarn
