#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "core/io/output_file.h"

namespace tarn::cli {

/// A report or table at a path that the user chose.
class ReportFile {
 public:
  /// `signature` is text near the start of every file of this kind. Throws `InputError` if `path` cannot name
  /// a file. If it names standard output, everything else that the command prints goes to standard error.
  ReportFile(std::filesystem::path path, std::string_view signature);

  [[nodiscard]] const std::filesystem::path& getPath() const { return path_; }

  /// These two throw `InputError` if the existing file is an input, is not Tarn's, or has changed.
  void requireReplaceable() const;
  void removePrevious() const;

  /// Creates the directory if necessary. Throws `RunError`.
  void write(const std::function<void(OutputFile&)>& writeContents) const;

 private:
  std::filesystem::path path_;
  std::string signature_;
};

}  // namespace tarn::cli
