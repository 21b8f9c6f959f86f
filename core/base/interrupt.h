#pragma once

#include <functional>
#include <list>
#include <mutex>

// SIGINT, SIGTERM and SIGHUP end the process at once, whatever its threads are computing. No loop polls for
// them: every output is renamed into place, so only temporary files need cleanup.
namespace tarn {

/// Starts a thread that waits for one of those signals, runs every live `InterruptCleanup`, and terminates
/// the process with that signal. A signal that is ignored, as under `nohup`, stays ignored. For `main` only.
void installInterruptHandler();

/// Never returns if a signal has arrived. Call it before reporting a failure that the signal may have caused,
/// such as the death of a child process.
void waitIfInterrupted();

/// Postpones cleanup and termination while the returned lock is held.
[[nodiscard]] std::unique_lock<std::recursive_mutex> deferInterrupts();

/// Runs `cleanup`, on another thread, if the process is interrupted during this object's lifetime.
/// The newest runs first. `cleanup` must not block or throw.
class InterruptCleanup {
 public:
  explicit InterruptCleanup(std::function<void()> cleanup);
  ~InterruptCleanup();
  InterruptCleanup(const InterruptCleanup&) = delete;
  InterruptCleanup& operator=(const InterruptCleanup&) = delete;

 private:
  std::list<std::function<void()>>::iterator entry_;
};

}  // namespace tarn
