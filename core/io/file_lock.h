#pragma once

#include <cstdint>
#include <filesystem>

namespace tarn {

/// An open file with `fcntl` locks on single bytes. They exclude other threads, and processes on any machine
/// that shares the file system. The kernel releases them if the process is killed.
class FileLock {
 public:
  enum class Mode : uint8_t { Unlocked, Shared, Exclusive };

  /// Opens `file` for appending, creating it if necessary, and waits for an exclusive lock on byte 0. The
  /// holder of that lock may remove or replace the file. Throws `RunError` if it cannot be opened.
  explicit FileLock(const std::filesystem::path& file);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  /// False on a file system that has no locks.
  [[nodiscard]] bool isSupported() const { return isSupported_; }
  [[nodiscard]] int getDescriptor() const { return descriptor_; }

  /// Returns false if another holder's lock conflicts. With `wait`, blocks until none does.
  bool setMode(int byteIndex, Mode mode, bool wait = false);

 private:
  int descriptor_ = -1;
  bool isSupported_ = false;
};

}  // namespace tarn
