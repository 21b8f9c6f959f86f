#include "core/base/interrupt.h"

#include <atomic>
#include <csignal>
#include <thread>

#include <semaphore.h>
#include <unistd.h>

namespace tarn {
namespace {

struct CleanupRegistry {
  std::recursive_mutex mutex;
  std::list<std::function<void()>> cleanups;
};

CleanupRegistry& getCleanupRegistry() {
  static auto* const kRegistry = new CleanupRegistry;  // Never destroyed: a signal may arrive during `exit`.
  return *kRegistry;
}

std::atomic<int> receivedSignal = 0;
sem_t signalSemaphore;  // `sem_post` is async-signal-safe, and `std::binary_semaphore` is not.

void terminateOnSignal() {
  while (sem_wait(&signalSemaphore) != 0) {
  }
  const auto lock = deferInterrupts();
  for (const auto& cleanup : getCleanupRegistry().cleanups) cleanup();
  // Termination by the signal, unlike an exit code, also stops a calling shell's loop.
  std::raise(receivedSignal);
}

}  // namespace

void installInterruptHandler() {
  sem_init(&signalSemaphore, 0, 0);
  std::thread(terminateOnSignal).detach();
  for (const int signalNumber : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(signalNumber, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_handler = [](int received) {
      receivedSignal = received;
      sem_post(&signalSemaphore);
    };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(signalNumber, &action, nullptr);
  }
}

void waitIfInterrupted() {
  while (receivedSignal != 0) pause();
}

std::unique_lock<std::recursive_mutex> deferInterrupts() {
  return std::unique_lock(getCleanupRegistry().mutex);
}

InterruptCleanup::InterruptCleanup(std::function<void()> cleanup) {
  const auto lock = deferInterrupts();
  auto& cleanups = getCleanupRegistry().cleanups;
  entry_ = cleanups.insert(cleanups.begin(), std::move(cleanup));
}

InterruptCleanup::~InterruptCleanup() {
  const auto lock = deferInterrupts();
  getCleanupRegistry().cleanups.erase(entry_);
}

}  // namespace tarn
