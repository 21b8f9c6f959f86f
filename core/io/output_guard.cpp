#include "core/io/output_guard.h"

#include <format>
#include <fstream>
#include <print>
#include <ranges>

#include "core/base/error.h"
#include "core/io/image_origin.h"
#include "core/io/input_file.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

std::string describeRefusal(const fs::path& file, FileStatus status) {
  std::string_view reason = "Tarn has no record of writing it; move it, or write to another path";
  if (status == FileStatus::Input) reason = "it is an input of this command; write to another path";
  if (status == FileStatus::Modified) {
    reason = "it has changed since Tarn wrote it; move it, or write to another path";
  }
  return std::format("{}: will not replace this file: {}", file.string(), reason);
}

}  // namespace

OutputGuard::OutputGuard(const fs::path& indexFile, Recognizer recognizer)
    : index_(indexFile), recognizer_(std::move(recognizer)), entries_(index_.read()) {}

OutputGuard::~OutputGuard() {
  try {
    if (needsCompaction_) index_.compact(removedNames_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): an uncompacted index is still valid.
  }
}

std::set<std::string> OutputGuard::listIndexedNames() {
  const std::scoped_lock lock(mutex_);
  return std::views::keys(entries_) | std::ranges::to<std::set>();
}

std::string OutputGuard::getChecksum(const fs::path& file) {
  const FileVersion version = getFileVersion(file);
  std::unique_lock lock(mutex_);
  if (const CachedChecksum& cached = checksumCache_[file.filename()]; cached.version == version) {
    return cached.checksum;
  }
  lock.unlock();
  std::string checksum = computeChecksum(file);
  lock.lock();
  checksumCache_[file.filename()] = {version, checksum};
  return checksum;
}

void OutputGuard::reloadIndex() {
  const std::scoped_lock lock(mutex_);
  if (index_.hasChangedSinceRead()) entries_ = index_.read();
}

FileStatus OutputGuard::findInIndex(const fs::path& file) {
  std::unique_lock lock(mutex_);
  const auto entry = entries_.find(file.filename());
  if (entry == entries_.end()) return FileStatus::Foreign;
  const std::set<std::string> checksums = entry->second;
  lock.unlock();
  return checksums.contains(getChecksum(file)) ? FileStatus::Unchanged : FileStatus::Modified;
}

FileStatus OutputGuard::getStatus(const fs::path& file) {
  std::error_code error;
  if (OutputTarget(file).isStream || !fs::exists(file, error)) return FileStatus::Empty;
  if (isInputFile(file)) return FileStatus::Input;
  if (!fs::is_regular_file(file)) return FileStatus::Foreign;
  if (fs::is_empty(file)) return FileStatus::Empty;

  FileStatus status = findInIndex(file);
  if (status != FileStatus::Unchanged) {
    reloadIndex();  // Another process may have written the file.
    status = findInIndex(file);
  }
  if (status == FileStatus::Foreign && recognizer_(file)) status = FileStatus::Unindexed;
  const bool mayBeTruncated = status == FileStatus::Unindexed || status == FileStatus::Modified;
  return mayBeTruncated && getImageOrigin(file) == ImageOrigin::Truncated ? FileStatus::Truncated : status;
}

void OutputGuard::requireReplaceable(const fs::path& file) {
  const FileStatus status = getStatus(file);
  if (!isReplaceable(status)) throw InputError(describeRefusal(file, status));
}

void OutputGuard::remove(const fs::path& file) {
  requireReplaceable(file);
  const OutputTarget target(file);
  if (target.isStream || !fs::exists(file)) return;
  if (getStatus(file) == FileStatus::Unindexed) {
    moveToBackup(file);
    return;
  }
  fs::remove(target.path);
  const std::scoped_lock lock(mutex_);
  removedNames_.insert(file.filename());
  needsCompaction_ = true;
}

void OutputGuard::requireCommittable(const OutputFile& output) {
  const fs::path& file = output.getPath();
  if (!fs::is_regular_file(file) || getChecksum(file) != computeChecksum(output.getTemporaryPath())) {
    requireReplaceable(file);
  }
}

void OutputGuard::commit(OutputFile& output) {
  output.close();
  if (output.getTemporaryPath().empty()) return;
  const fs::path& file = output.getPath();
  const std::string checksum = computeChecksum(output.getTemporaryPath());
  const FileStatus status = getStatus(file);
  if (status == FileStatus::Unchanged && getChecksum(file) == checksum) {
    output.commit();  // Outside the index's lock, since replacing a file may flush it to disk.
    return;
  }
  const bool isUnverified = status >= FileStatus::Unindexed;
  if (isUnverified && fs::is_regular_file(file) && getChecksum(file) == checksum) {
    if (status != FileStatus::Foreign) adopt(file);  // It holds these bytes already.
    return;
  }
  if (!isReplaceable(status)) throw RunError(describeRefusal(file, status));
  if (isUnverified) moveToBackup(file);
  addToIndex(file.filename(), checksum, [&] { output.commit(); });
}

void OutputGuard::write(const fs::path& file, const std::function<void(OutputFile&)>& writeContents) {
  OutputFile output(file);
  writeContents(output);
  commit(output);
}

void OutputGuard::adopt(const fs::path& file) {
  addToIndex(file.filename(), getChecksum(file), [] {});
}

void OutputGuard::addToIndex(const std::string& name, const std::string& checksum,
                             const std::function<void()>& publish) {
  const std::scoped_lock lock(mutex_);
  needsCompaction_ = true;
  entries_[name].insert(checksum);
  index_.append(name, checksum, publish);
}

void OutputGuard::moveToBackup(const fs::path& file) {
  const fs::path source = OutputTarget(file).path;
  const fs::path directory = source.parent_path() / ".tarn-backup";
  fs::path destination = directory / source.filename();
  for (int copyIndex = 2; fs::exists(destination); ++copyIndex) {
    destination = directory / std::to_string(copyIndex) / source.filename();
  }
  createDirectories(destination.parent_path());
  fs::rename(source, destination);
  std::call_once(backupNotice_, [&] {
    std::println(stderr, "{}: no checksum shows that it is unchanged; such files are moved to {}",
                 file.string(), directory.string());
  });
}

fs::path getSidecarIndex(const fs::path& file) {
  return file.parent_path() / std::format(".{}.tarn-checksums", file.filename().string());
}

OutputGuard::Recognizer createSignatureRecognizer(std::string signature) {
  return [signature = std::move(signature)](const fs::path& file) {
    std::string head(4'096, '\0');
    std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head));
    return head.contains(signature);
  };
}

}  // namespace tarn
