#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

namespace tarn {

/// Runs a job once. Concurrent callers join the job's parallel loops instead of blocking on a lock.
class Once {
 public:
  Once();
  ~Once();
  Once(const Once&) = delete;
  Once& operator=(const Once&) = delete;

  void run(const std::function<void()>& job);

 private:
  struct Flag;
  std::unique_ptr<Flag> flag_;
};

/// A thread-safe value that is initialised on first access.
template <class T>
class Lazy {
 public:
  template <class Factory>
  const T& get(Factory createValue) const {
    if (const T* cached = cached_.load(std::memory_order_acquire)) return *cached;
    once_.run([&] { cached_ = &value_.emplace(createValue()); });
    return *cached_;
  }

 private:
  mutable Once once_;
  mutable std::optional<T> value_;
  mutable std::atomic<const T*> cached_ = nullptr;
};

}  // namespace tarn
