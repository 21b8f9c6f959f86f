#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/report_file.h"

namespace tarn::cli {

struct Option {
  std::string names, placeholder, help;
  std::string_view reportSignature{};  ///< Empty unless the option names a report.

  [[nodiscard]] std::string getLongName() const { return names.substr(names.find(',') + 1); }
  /// Returns an empty string if the option has no short form.
  [[nodiscard]] std::string getShortName() const { return names.substr(0, names.find(',') == 1 ? 1 : 0); }
};

/// The content of a command's `--help`.
struct Usage {
  std::string name;
  std::string_view operands, summary;
  std::vector<Option> options{};
  std::string epilogue{};
};

/// One command's part of the command line. Values are stored as text, for callers to parse strictly.
class Arguments {
 public:
  /// `tokens` starts with the command's name.
  Arguments(std::vector<std::string> tokens, std::string_view operands, std::string_view summary);

  /// Selects introspection mode: `parse` only completes `usage`, and returns false to stop the command.
  explicit Arguments(Usage& usage) : usageOutput_(&usage) {}

  /// `names` is `long` or `s,long`. With no `placeholder` the option is a flag.
  void declareOption(std::string names, std::string placeholder, std::string help);

  /// Declares an option that names a report: a `FILE`, or a `DIR` for its `index.html`. `parse` first removes
  /// the previous run's report, so that a failed run leaves no stale one. See `ReportFile` for `signature`.
  void declareReport(std::string name, std::string placeholder, std::string help, std::string_view signature);
  /// Writes each file specified with the option `name`.
  void writeReport(const std::string& name, const std::function<void(OutputFile&)>& writeContents) const;

  /// Returns false after printing the help and `epilogue`, if help was requested. Throws `InputError`.
  bool parse(std::string_view epilogue);

  [[nodiscard]] bool hasOption(const std::string& name) const { return values_.contains(name); }
  /// Returns all values of the option `name`, in order.
  [[nodiscard]] std::vector<std::string> getValues(const std::string& name) const;
  /// Returns the last value of the option `name`.
  [[nodiscard]] std::optional<std::string> getLastValue(const std::string& name) const;
  /// Returns all values joined by commas, for an option whose list has its own grammar.
  [[nodiscard]] std::optional<std::string> getList(const std::string& name) const;
  /// Returns the comma-separated items of all values, without duplicates.
  [[nodiscard]] std::vector<std::string> getItems(const std::string& name) const;

  /// Throws `InputError` unless the operand count is from `minCount` to `maxCount`.
  [[nodiscard]] const std::vector<std::string>& getOperands(size_t minCount, size_t maxCount) const;

  /// Returns the command line, starting at the command's name, without `excludedOptions`.
  [[nodiscard]] std::vector<std::string> rebuildCommandLine(
      const std::vector<std::string>& excludedOptions) const;

 private:
  void prepareReports();
  void addReport(const Option& option, const std::string& value);

  Usage* usageOutput_ = nullptr;
  std::vector<std::string> tokens_;
  std::string_view operandSyntax_;
  std::string_view summary_;
  std::vector<Option> options_;
  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
  std::multimap<std::string, ReportFile> reports_;  ///< Keyed by option name.
};

}  // namespace tarn::cli
