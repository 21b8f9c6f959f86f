#pragma once

#include <set>

#include "cli/batch/output_job.h"
#include "cli/managed_directory.h"

namespace tarn::cli {

/// A job's hold on its output directory, whose frames all come from one scene with the same settings and
/// inputs.
class OutputDirectory {
 public:
  /// Frames of other settings are removed if `order` regenerates them all from the same scene file, or with
  /// `overwrite`. Throws `InputError`, with no file changed, rather than mix with them or lose a file.
  OutputDirectory(const OutputJob& order, bool overwrite);

  /// Whether `file`, which is in the order's shard, was already there and complete.
  [[nodiscard]] bool isReusable(const std::filesystem::path& file) const {
    return reusableNames_.contains(file.filename());
  }

  OutputGuard& getGuard() { return directory_.getGuard(); }

 private:
  /// Returns the existing frames that the shard would replace.
  std::set<std::string> checkTargets(const OutputJob& order);
  void removeOutdatedFiles(const OutputJob& order, const std::set<std::string>& replacedNames,
                           bool overwrite);

  ManagedDirectory directory_;
  std::set<std::string> reusableNames_;
};

}  // namespace tarn::cli
