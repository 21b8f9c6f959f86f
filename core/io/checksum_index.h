#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>

namespace tarn {

/// A file's inode, size and change time, which differ after any write. Zeros for a missing file.
using FileVersion = std::array<int64_t, 4>;
FileVersion getFileVersion(const std::filesystem::path& file);

/// Returns the file's XXH3-128 hash in hexadecimal, or an empty string if it cannot be read.
std::string computeChecksum(const std::filesystem::path& file);

/// A text file with the checksums of the files that Tarn wrote beside it, in the format of `xxh128sum`.
/// Any number of instances, in any processes, may share the file.
class ChecksumIndex {
 public:
  /// By file name. A name has several checksums between a replacement and the next `compact`.
  using Entries = std::map<std::string, std::set<std::string>>;

  explicit ChecksumIndex(std::filesystem::path file) : file_(std::move(file)) {}

  /// A missing file has no entries, and a damaged line is skipped.
  [[nodiscard]] Entries read();
  /// Whether another writer has changed the file since the last `read`.
  [[nodiscard]] bool hasChangedSinceRead() const { return getFileVersion(file_) != readVersion_; }

  /// Appends an entry and then calls `publish`, under one lock. A kill at any point thus leaves the file
  /// `name` with a checksum that is in the index. Throws `RunError`.
  void append(const std::string& name, const std::string& checksum, const std::function<void()>& publish);

  /// Sorts the entries, and drops those of replaced versions and of `removedNames`. Removes an empty index.
  /// Throws `RunError`.
  void compact(const std::set<std::string>& removedNames);

 private:
  std::filesystem::path file_;
  FileVersion readVersion_{};
};

}  // namespace tarn
