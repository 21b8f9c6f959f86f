#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "core/compare/verdict.h"

namespace tarn::cli {

/// Collects the verdicts of `check` or `compare`, for standard output, `--json`, `--junit` and `--report`.
class VerdictReporter {
 public:
  static void declare(Arguments& arguments);
  explicit VerdictReporter(const Arguments& arguments) : arguments_(arguments) {}

  [[nodiscard]] bool needsImages() const { return arguments_.hasOption("report"); }

  /// Prints `verdict` at once.
  void add(Verdict verdict);
  /// Runs `action`. If it throws, prints the error and adds it as a verdict named `title`.
  void recordErrors(const std::string& title, const std::function<void()>& action);

  /// Writes the requested reports, and returns the worst outcome.
  [[nodiscard]] ExitCode finish() const;

 private:
  const Arguments& arguments_;
  std::vector<Verdict> verdicts_;
  ExitCode outcome_ = ExitCode::Success;
};

}  // namespace tarn::cli
