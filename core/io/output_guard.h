#pragma once

#include <cstdint>
#include <functional>
#include <mutex>

#include "core/io/checksum_index.h"
#include "core/io/output_file.h"

namespace tarn {

/// What is at a path that a command would write.
enum class FileStatus : uint8_t {
  Empty,      ///< No file, an empty one, or a stream.
  Truncated,  ///< One of Tarn's frames that a power cut left undecodable.
  Unchanged,  ///< Its checksum is in the index.
  Unindexed,  ///< Tarn's, but with no checksum to show that it is unchanged. It is backed up, never deleted.
  Modified,   ///< It no longer matches its checksum.
  Foreign,    ///< Tarn did not write it.
  Input,      ///< This process reads it.
};

inline bool isReplaceable(FileStatus status) { return status <= FileStatus::Unindexed; }

/// Decides which files in one directory a command may replace or remove: only those that Tarn wrote, that are
/// unchanged since, and that are not inputs of this process. Every such change goes through it. Thread-safe.
class OutputGuard {
 public:
  /// Whether a file that is not in the index looks like one of these outputs. Release 0.1.0 wrote no index,
  /// and a copy may have left it behind.
  using Recognizer = std::function<bool(const std::filesystem::path&)>;

  /// The guarded files are in the directory of `indexFile`.
  OutputGuard(const std::filesystem::path& indexFile, Recognizer recognizer);
  ~OutputGuard();
  OutputGuard(const OutputGuard&) = delete;
  OutputGuard& operator=(const OutputGuard&) = delete;

  [[nodiscard]] std::set<std::string> listIndexedNames();
  [[nodiscard]] FileStatus getStatus(const std::filesystem::path& file);

  /// Throws `InputError` with the reason unless `file` is replaceable. Call it before doing any work.
  void requireReplaceable(const std::filesystem::path& file);
  /// Throws as `requireReplaceable` does. Of a symbolic link it removes the target, and a stream stays.
  void remove(const std::filesystem::path& file);

  /// As `requireReplaceable`, but accepts a target that already holds the bytes of `output`, which is closed.
  void requireCommittable(const OutputFile& output);
  /// Renames `output` into place and indexes it. Throws `RunError` if the target is not replaceable.
  void commit(OutputFile& output);
  /// Opens `file`, calls `writeContents` and commits.
  void write(const std::filesystem::path& file, const std::function<void(OutputFile&)>& writeContents);

  /// Indexes an existing file that the caller has validated by other means.
  void adopt(const std::filesystem::path& file);
  /// Moves `file` into the hidden backup directory beside it, and says so on standard error.
  void moveToBackup(const std::filesystem::path& file);

 private:
  struct CachedChecksum {
    FileVersion version;
    std::string checksum;
  };

  std::string getChecksum(const std::filesystem::path& file);
  void reloadIndex();
  /// Returns `Unchanged`, `Modified` or `Foreign`.
  FileStatus findInIndex(const std::filesystem::path& file);
  void addToIndex(const std::string& name, const std::string& checksum, const std::function<void()>& publish);

  ChecksumIndex index_;
  Recognizer recognizer_;
  std::mutex mutex_;
  ChecksumIndex::Entries entries_;
  std::map<std::string, CachedChecksum> checksumCache_;
  std::set<std::string> removedNames_;
  bool needsCompaction_ = false;
  std::once_flag backupNotice_;
};

/// Returns the index for a file that is an output by itself: `.NAME.tarn-checksums` beside it.
std::filesystem::path getSidecarIndex(const std::filesystem::path& file);

/// Recognises a text file by `signature`, which must occur in its first 4 kB.
OutputGuard::Recognizer createSignatureRecognizer(std::string signature);

}  // namespace tarn
