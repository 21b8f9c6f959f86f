#include "cli/reports.h"

#include <print>

#include "core/compare/report.h"

namespace tarn::cli {

void VerdictReporter::declare(Arguments& arguments) {
  arguments.declareReport("json", "FILE", "Write the verdict, causes and figures as JSON",
                          "\"first_bad_frame\": ");
  arguments.declareReport("junit", "FILE", "Write them as JUnit XML, for CI", "<testsuites name=\"tarn\">");
  arguments.declareReport("report", "DIR",
                          "Write DIR/index.html: one page with the frames and their difference",
                          "<title>Tarn report</title>");
}

void VerdictReporter::add(Verdict verdict) {
  std::print("{}", formatTextReport(verdict));
  std::fflush(stdout);
  if (!verdict.hasPassed()) outcome_ = std::max(outcome_, ExitCode::Mismatch);
  verdicts_.push_back(std::move(verdict));
}

void VerdictReporter::recordErrors(const std::string& title, const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    auto [outcome, message] = classifyException(error);
    std::println(stderr, "{}", message);
    outcome_ = std::max(outcome_, outcome);
    verdicts_.push_back({.title = title, .error = std::move(message)});
  }
}

ExitCode VerdictReporter::finish() const {
  if (verdicts_.size() > 1) {
    std::println("{} of {} pass", std::ranges::count_if(verdicts_, &Verdict::hasPassed), verdicts_.size());
  }
  arguments_.writeReport("json", [&](OutputFile& output) { output.write(formatJsonReport(verdicts_)); });
  arguments_.writeReport("junit", [&](OutputFile& output) { output.write(formatJunitReport(verdicts_)); });
  arguments_.writeReport("report", [&](OutputFile& output) {
    output.write(formatHtmlReport(verdicts_));
    std::println("report: {}", output.getPath().string());
  });
  return outcome_;
}

}  // namespace tarn::cli
