#include "core/io/checksum_index.h"

#include <cstring>
#include <format>
#include <fstream>
#include <vector>

#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/base/error.h"
#include "core/io/file_lock.h"
#include "core/io/output_file.h"

namespace tarn {
namespace {

constexpr size_t kChecksumLength = 32;
constexpr std::string_view kChecksumSeparator = "  ";

std::string formatChecksumLine(std::string_view name, std::string_view checksum) {
  return std::format("{}{}{}\n", checksum, kChecksumSeparator, name);
}

}  // namespace

FileVersion getFileVersion(const std::filesystem::path& file) {
  struct stat info{};
  if (stat(file.c_str(), &info) != 0) return {};
  return {static_cast<int64_t>(info.st_ino), info.st_size, info.st_ctim.tv_sec, info.st_ctim.tv_nsec};
}

std::string computeChecksum(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> buffer(size_t{128} << 10);
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  while (stream) {
    stream.read(buffer.data(), std::ssize(buffer));
    XXH3_128bits_update(&state, buffer.data(), stream.gcount());
  }
  if (!stream.eof()) return "";
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return std::format("{:016x}{:016x}", hash.high64, hash.low64);
}

ChecksumIndex::Entries ChecksumIndex::read() {
  constexpr size_t kNameOffset = kChecksumLength + kChecksumSeparator.size();
  readVersion_ = getFileVersion(file_);
  Entries entries;
  std::ifstream stream(file_);
  for (std::string line; std::getline(stream, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.find(kChecksumSeparator) == kChecksumLength && !line.contains('/')) {
      entries[line.substr(kNameOffset)].insert(line.substr(0, kChecksumLength));
    }
  }
  return entries;
}

void ChecksumIndex::append(const std::string& name, const std::string& checksum,
                           const std::function<void()>& publish) {
  const FileLock lock(file_);
  const bool wasCurrent = !hasChangedSinceRead();
  const int descriptor = lock.getDescriptor();
  std::string line = formatChecksumLine(name, checksum);
  // A full disk may have cut the last line short.
  if (char last = 0; pread(descriptor, &last, 1, lseek(descriptor, 0, SEEK_END) - 1) == 1 && last != '\n') {
    line.insert(0, "\n");
  }
  errno = ENOSPC;  // A short write sets no error.
  if (write(descriptor, line.data(), line.size()) != std::ssize(line)) {
    throw RunError(std::format("cannot write {}: {}", file_.string(), std::strerror(errno)));
  }
  if (wasCurrent) readVersion_ = getFileVersion(file_);
  publish();
}

void ChecksumIndex::compact(const std::set<std::string>& removedNames) {
  const FileLock lock(file_);
  std::string text;
  for (auto& [name, checksums] : read()) {
    if (checksums.size() > 1 || removedNames.contains(name)) {
      const std::string current = computeChecksum(file_.parent_path() / name);
      if (current.empty()) continue;
      if (checksums.contains(current)) checksums = {current};
    }
    for (const std::string& checksum : checksums) text += formatChecksumLine(name, checksum);
  }
  if (text.empty()) {
    std::filesystem::remove(file_);
    return;
  }
  OutputFile output(file_);
  output.write(text);
  output.commit();
}

}  // namespace tarn
