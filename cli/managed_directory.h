#pragma once

#include "cli/directory_lock.h"
#include "cli/manifest.h"
#include "core/io/output_guard.h"

namespace tarn::cli {

/// A locked directory of frames with a manifest: the output of `render` or `simulate`, or a set of goldens.
/// Constructing it changes no file there.
class ManagedDirectory {
 public:
  /// With `overwrite`, a damaged or edited manifest is tolerated, and backed up by `writeManifest`.
  /// Otherwise that throws `InputError`, as does a `manifest.json` that is not Tarn's.
  ManagedDirectory(const std::filesystem::path& directory, bool overwrite);

  /// `nullopt` if there was no manifest, or a damaged one.
  [[nodiscard]] const std::optional<ManifestContents>& getPreviousManifest() const {
    return previousManifest_;
  }
  /// The files that are present and that the manifest or the checksum index lists, except the manifest.
  [[nodiscard]] const std::set<std::string>& getListedNames() const { return listedNames_; }
  [[nodiscard]] bool contains(const std::string& name) const { return presentNames_.contains(name); }

  DirectoryLock& getLock() { return lock_; }
  OutputGuard& getGuard() { return guard_; }

  void writeManifest(const Job& job, const ManifestContents& contents);

 private:
  void readPreviousManifest(bool overwrite);
  void findListedNames();
  [[nodiscard]] bool isUnindexedOutput(const std::filesystem::path& file) const;

  std::filesystem::path directory_;
  DirectoryLock lock_;
  std::set<std::string> presentNames_;
  std::set<std::string> listedNames_;
  std::optional<ManifestContents> previousManifest_;
  bool needsManifestBackup_ = false;
  bool acceptsUnlistedFrames_ = false;
  OutputGuard guard_;
};

}  // namespace tarn::cli
