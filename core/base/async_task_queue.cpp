#include "core/base/async_task_queue.h"

#include <exception>
#include <utility>

#include <tbb/task_group.h>

namespace tarn {

// Exceptions must not propagate through TBB, which would cancel the loops inside other tasks and let those
// tasks return incomplete results.
struct AsyncTaskQueue::Slot {
  tbb::task_group_context context{tbb::task_group_context::isolated};
  tbb::task_group group{context};
  std::exception_ptr error;

  void waitAndRethrow() {
    group.wait();
    if (error) std::rethrow_exception(std::exchange(error, nullptr));
  }
};

AsyncTaskQueue::AsyncTaskQueue(int maxPendingTasks) : slots_(maxPendingTasks) {
  for (auto& slot : slots_) slot = std::make_unique<Slot>();
}

AsyncTaskQueue::~AsyncTaskQueue() {
  for (const auto& slot : slots_) slot->group.wait();
}

void AsyncTaskQueue::submitTask(std::function<void()> task) {
  if (slots_.empty()) {
    task();
    return;
  }
  Slot& slot = *slots_[nextSlot_++ % slots_.size()];
  slot.waitAndRethrow();
  slot.group.run([&slot, task = std::move(task)] {
    try {
      task();
    } catch (...) {
      slot.error = std::current_exception();
    }
  });
}

void AsyncTaskQueue::waitForAll() {
  for (size_t n = 0; n < slots_.size(); ++n) slots_[nextSlot_++ % slots_.size()]->waitAndRethrow();
}

}  // namespace tarn
