#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "cli/batch/output_job.h"

namespace tarn::cli {

/// The Cartesian product of the key values specified with `--sweep`.
class ParameterSweep {
 public:
  /// Each element of `options` is `KEY=A,B,C`. Throws `InputError`.
  explicit ParameterSweep(const std::vector<std::string>& options);

  /// Returns each variant as a list of overrides. The last key varies fastest. With no keys, returns one
  /// empty variant.
  [[nodiscard]] const std::vector<std::vector<std::string>>& getVariants() const { return variants_; }

  /// Returns the column count of the contact sheet.
  [[nodiscard]] int getColumnCount() const;

 private:
  std::vector<std::vector<std::string>> variants_{1};
  int lastKeyValueCount_ = 1;
};

/// Returns a name such as `ripple.damping=0.98`, without characters that are unsafe in file names.
std::string formatVariantDirectoryName(const std::vector<std::string>& variant);

/// For each pass, the last frame of each of one scene's variants, side by side.
class ContactSheets {
 public:
  void addVariant(const OutputJob& outputJob, const std::vector<std::string>& variant);

  /// Writes `sheet.PASS.png` for each pass whose frames all exist. Other shards may still be running.
  [[nodiscard]] std::vector<std::filesystem::path> write(const std::filesystem::path& directory,
                                                         int columnCount) const;

 private:
  struct Cell {
    std::filesystem::path file;
    double exposure;
    std::string label;
  };
  struct Sheet {
    std::string title;
    DisplayMode display{};
    std::vector<Cell> cells;
  };

  std::map<std::string, Sheet> sheets_;
};

}  // namespace tarn::cli
