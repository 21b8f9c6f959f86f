#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace tarn {

/// Runs tasks asynchronously on the worker threads of the parallel loops. Dedicated threads would compete
/// with the workers for cores, and stall a loop whenever one of its workers was preempted.
class AsyncTaskQueue {
 public:
  /// At most `maxPendingTasks` tasks are unfinished at once. With 0, `submitTask` runs each task
  /// synchronously.
  explicit AsyncTaskQueue(int maxPendingTasks);
  /// Waits for all tasks and discards their exceptions.
  ~AsyncTaskQueue();
  AsyncTaskQueue(const AsyncTaskQueue&) = delete;
  AsyncTaskQueue& operator=(const AsyncTaskQueue&) = delete;

  /// `submitTask` and `waitForAll` rethrow the exception of an earlier task.
  void submitTask(std::function<void()> task);
  void waitForAll();

 private:
  struct Slot;

  std::vector<std::unique_ptr<Slot>> slots_;
  size_t nextSlot_ = 0;
};

}  // namespace tarn
