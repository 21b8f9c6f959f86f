#pragma once

#include <filesystem>

#include "core/base/interrupt.h"
#include "core/io/file_lock.h"

namespace tarn::cli {

/// Marks a directory as in use, to jobs on any machine that shares it. Jobs start one at a time: no other
/// returns from the constructor until this one calls `finishSetup`.
class DirectoryLock {
 public:
  /// Creates `directory` if necessary. Throws `RunError`.
  explicit DirectoryLock(const std::filesystem::path& directory);
  /// The last job to finish removes the lock file, and the temporary files of killed jobs.
  ~DirectoryLock();
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;

  /// Whether no other job was running there when this one started.
  [[nodiscard]] bool isOnlyJob() const { return isOnlyJob_; }
  void finishSetup();

 private:
  void removeIfLastJob(bool wait);

  std::filesystem::path file_;
  FileLock lock_;
  bool isOnlyJob_ = false;
  InterruptCleanup cleanup_{[this] { removeIfLastJob(/*wait=*/false); }};
};

}  // namespace tarn::cli
