#include "core/io/file_lock.h"

#include <array>
#include <cstring>
#include <format>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/error.h"

namespace tarn {
namespace {

bool isOpenAtPath(int descriptor, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace

FileLock::FileLock(const std::filesystem::path& file) {
  while (true) {
    descriptor_ = open(file.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0) {
      throw RunError(std::format("cannot write {}: {}", file.string(), std::strerror(errno)));
    }
    isSupported_ = setMode(0, Mode::Exclusive, /*wait=*/true);
    if (!isSupported_ || isOpenAtPath(descriptor_, file)) return;
    close(descriptor_);  // The previous holder removed or replaced the file.
  }
}

FileLock::~FileLock() { close(descriptor_); }

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the lock that this object owns.
bool FileLock::setMode(int byteIndex, Mode mode, bool wait) {
  constexpr std::array<int16_t, 3> kLockTypes{F_UNLCK, F_RDLCK, F_WRLCK};
  struct flock region{};
  region.l_type = kLockTypes[std::to_underlying(mode)];
  region.l_start = byteIndex;
  region.l_len = 1;
  return fcntl(descriptor_, wait ? F_OFD_SETLKW : F_OFD_SETLK, &region) == 0;
}

}  // namespace tarn
