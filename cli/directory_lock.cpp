#include "cli/directory_lock.h"

#include "core/base/error.h"
#include "core/io/output_file.h"

namespace tarn::cli {
namespace {

// Bytes of the lock file.
constexpr int kSetupByte = 0;    // Exclusive, while a job inspects the directory or cleans it up.
constexpr int kRunningByte = 1;  // Shared by all running jobs.

std::filesystem::path prepareLockPath(const std::filesystem::path& directory) {
  createDirectories(directory);
  return directory / ".tarn.lock";
}

}  // namespace

DirectoryLock::DirectoryLock(const std::filesystem::path& directory)
    : file_(prepareLockPath(directory)), lock_(file_) {
  if (!lock_.isSupported()) {
    throw RunError("cannot lock " + file_.string() + ": its file system has no fcntl locks");
  }
  isOnlyJob_ = lock_.setMode(kRunningByte, FileLock::Mode::Exclusive);
  lock_.setMode(kRunningByte, FileLock::Mode::Shared);
}

DirectoryLock::~DirectoryLock() { removeIfLastJob(/*wait=*/true); }

void DirectoryLock::finishSetup() { lock_.setMode(kSetupByte, FileLock::Mode::Unlocked); }

void DirectoryLock::removeIfLastJob(bool wait) {
  if (lock_.setMode(kSetupByte, FileLock::Mode::Exclusive, wait) &&
      lock_.setMode(kRunningByte, FileLock::Mode::Exclusive)) {
    removeTemporaryFiles(file_.parent_path());
    std::error_code ignored;
    std::filesystem::remove(file_, ignored);
  }
}

}  // namespace tarn::cli
