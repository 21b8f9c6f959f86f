#include "cli/batch/sequence.h"

#include <format>
#include <print>
#include <set>

#include <nlohmann/json.hpp>

#include "cli/batch/job_runner.h"
#include "cli/batch/output_directory.h"
#include "cli/batch/slurm.h"
#include "cli/progress.h"
#include "core/base/error.h"
#include "core/base/profile.h"
#include "core/io/output_file.h"

namespace tarn::cli {
namespace {

/// Runs a plan's tasks. The failure of one task does not stop the others.
class BatchRunner {
 public:
  BatchRunner(const Arguments& arguments, BatchPlan::DefaultPassSelector getDefaultPasses)
      : arguments_(arguments),
        execution_(arguments),
        plan_(arguments, getDefaultPasses),
        results_(plan_.getTasks().size()) {}

  void run() {
    // Validates all tasks first, to report errors early. Scenes are then reloaded, because they might not all
    // fit in memory.
    if (plan_.getTasks().size() > 1) {
      tryAllTasks([&](const BatchTask& task) { std::ignore = plan_.loadJob(task); });
    }
    if (plan_.getSlurmTaskCount() > 0) {
      submitJobArray();
    } else {
      const size_t variantCount = plan_.getSweep().getVariants().size();
      for (size_t first = 0; first < results_.size(); first += variantCount) {
        runScene(std::span(plan_.getTasks()).subspan(first, variantCount));
      }
    }
  }

  /// Prints the failed tasks, and returns the highest exit code.
  [[nodiscard]] ExitCode reportFailures() const {
    std::string failures;
    for (const BatchTask& task : plan_.getTasks()) {
      const TaskResult& result = results_[task.taskIndex];
      if (result.exitCode != ExitCode::Success) {
        failures +=
            std::format("  {}: {}\n", task.getName(), result.error.substr(0, result.error.find('\n')));
      }
    }
    if (results_.size() > 1 && !failures.empty()) {
      const size_t successCount = std::ranges::count(results_, ExitCode::Success, &TaskResult::exitCode);
      std::print(stderr, "{} of {} jobs failed:\n{}", results_.size() - successCount, results_.size(),
                 failures);
    }
    return std::ranges::max(results_, {}, &TaskResult::exitCode).exitCode;
  }

  void writeSummary(OutputFile& output) const {
    nlohmann::ordered_json jobs;
    for (const BatchTask& task : plan_.getTasks()) {
      const auto& [exitCode, error, statistics] = results_[task.taskIndex];
      jobs.push_back({{"scene", task.file},
                      {"sweep", task.variant},
                      {"folder", task.directory},
                      {"exit_code", static_cast<int>(exitCode)},
                      {"error", error},
                      {"frames_made", statistics.generatedFrameCount},
                      {"frames_kept", statistics.reusedFrameCount},
                      {"seconds", statistics.seconds}});
    }
    output.write(jobs.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  }

 private:
  struct TaskResult {
    ExitCode exitCode = ExitCode::Success;
    std::string error;
    JobStatistics statistics;
  };

  /// Runs `action` and records any exception. Skips a task that has already failed.
  void tryTask(const BatchTask& task, const std::function<void(const BatchTask&)>& action) {
    TaskResult& result = results_[task.taskIndex];
    if (result.exitCode != ExitCode::Success) return;
    try {
      action(task);
    } catch (const std::exception& error) {
      std::tie(result.exitCode, result.error) = classifyException(error);
      const auto hasSameError = [&](const TaskResult& other) { return other.error == result.error; };
      if (std::ranges::count_if(results_, hasSameError) == 1) std::print(stderr, "{}\n", result.error);
    }
  }

  void tryAllTasks(const std::function<void(const BatchTask&)>& action) {
    for (const BatchTask& task : plan_.getTasks()) tryTask(task, action);
  }

  void runScene(std::span<const BatchTask> variants) {
    ContactSheets sheets;
    for (const BatchTask& variant : variants) {
      tryTask(variant, [&](const BatchTask& task) {
        OutputJob outputJob = plan_.loadJob(task);
        printWarnings(outputJob.job.scene);
        ContactSheets updatedSheets = sheets;
        if (!task.variant.empty()) updatedSheets.addVariant(outputJob, task.variant);
        results_[task.taskIndex].statistics = runJob(std::move(outputJob), plan_, arguments_);
        sheets = std::move(updatedSheets);
        logTaskResult(task);
      });
    }
    const auto isSuccessful = [&](const BatchTask& task) {
      return results_[task.taskIndex].exitCode == ExitCode::Success;
    };
    if (const auto successfulTask = std::ranges::find_if(variants, isSuccessful);
        successfulTask != variants.end()) {
      tryTask(*successfulTask, [&](const BatchTask& task) {
        for (const auto& file :
             sheets.write(task.directory.parent_path(), plan_.getSweep().getColumnCount())) {
          logInfo("sheet: " + file.string());
        }
      });
    }
  }

  /// Opens the output directories first, so that a conflict is reported here and not in each task's log.
  void submitJobArray() {
    bool hasValidTask = false;
    tryAllTasks([&](const BatchTask& task) {
      const OutputDirectory directory(plan_.loadJob(task), arguments_.hasOption("overwrite"));
      hasValidTask = true;
    });
    if (!hasValidTask) return;
    const std::filesystem::path logDirectory = arguments_.getLastValue("output").value_or("out");
    const std::string jobId = submitToSlurm(arguments_, plan_.getSlurmTaskCount(), logDirectory);
    std::print("{}\n", jobId);
    if (!execution_.quiet) {
      std::print(stderr, "Slurm job {} has {} tasks, whose logs go to {}\n", jobId, plan_.getSlurmTaskCount(),
                 logDirectory.string());
    }
  }

  /// Prints each warning once, even if several variants have it.
  void printWarnings(const Scene& scene) {
    std::vector<LintMessage> messages;
    if (!execution_.quiet) lintEffects(scene, messages);
    for (const auto& [topic, text] : messages) {
      const std::string line = std::format("{}: warning: {}", scene.file.string(), text);
      if (topic == "warning" && printedWarnings_.insert(line).second) std::print(stderr, "{}\n", line);
    }
  }

  void logTaskResult(const BatchTask& task) const {
    const JobStatistics& statistics = results_[task.taskIndex].statistics;
    logInfo(std::format(
        "{}: wrote {} frame{} to {} in {}{}", task.getName(), statistics.generatedFrameCount,
        statistics.generatedFrameCount == 1 ? "" : "s", task.directory.string(),
        formatDuration(statistics.seconds),
        statistics.reusedFrameCount > 0 ? std::format(", and kept {}", statistics.reusedFrameCount) : ""));
    for (const auto& file : statistics.movies) logInfo("preview: " + file.string());
  }

  void logInfo(const std::string& line) const {
    if (execution_.quiet) return;
    std::print("{}\n", line);
    std::fflush(stdout);  // Keeps a redirected log current.
  }

  const Arguments& arguments_;
  ExecutionOptions execution_;
  BatchPlan plan_;
  std::vector<TaskResult> results_;
  std::set<std::string> printedWarnings_;
};

void printProfile(Profile& profile) {
  std::multimap<double, std::string, std::greater<>> stagesByDuration;
  double totalSeconds = 0;
  for (const auto& [stage, seconds] : profile.getStageSeconds()) {
    stagesByDuration.emplace(seconds, stage);
    totalSeconds += seconds;
  }
  std::print("Where the {:.3f} s went:\n", totalSeconds);
  for (const auto& [seconds, stage] : stagesByDuration) {
    std::print("  {:<24}{:9.3f} s {:5.1f}%\n", stage, seconds, 100 * seconds / totalSeconds);
  }
}

}  // namespace

void declareSequenceOptions(Arguments& arguments, std::string_view defaultPasses) {
  BatchPlan::declareOptions(arguments, defaultPasses);
  arguments.declareReport("json", "FILE", "Write how each scene fared, as JSON", "\"frames_made\": ");
  ExecutionOptions::declareOptions(arguments);
  arguments.declareOption("profile", "", "Say where the time went");
}

ExitCode writeSequences(const Arguments& arguments,
                        std::vector<std::string> (*getDefaultPasses)(const Scene&)) {
  std::optional<Profile> profile;
  if (arguments.hasOption("profile")) profile.emplace();
  BatchRunner batch(arguments, getDefaultPasses);
  batch.run();
  arguments.writeReport("json", [&](OutputFile& output) { batch.writeSummary(output); });
  if (profile) printProfile(*profile);
  return batch.reportFailures();
}

std::string formatNameList(std::string_view title, const std::vector<std::string>& names) {
  constexpr size_t kLineWidth = 100;
  std::string text = std::format("{}:\n ", title);
  for (const std::string& name : names) {
    if (text.size() - text.rfind('\n') + name.size() >= kLineWidth) text += "\n ";
    text += " " + name;
  }
  return text + "\n";
}

}  // namespace tarn::cli
