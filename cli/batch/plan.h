#pragma once

#include "cli/batch/sweep.h"

namespace tarn::cli {

/// One scene file with one of the sweep's variants, not yet loaded.
struct BatchTask {
  size_t taskIndex;
  std::string file;
  std::vector<std::string> variant;
  std::filesystem::path directory;

  [[nodiscard]] std::string getName() const;
};

/// The tasks and options requested by the command line of `render` or `simulate`.
class BatchPlan {
 public:
  using DefaultPassSelector = std::vector<std::string> (*)(const Scene&);

  static void declareOptions(Arguments& arguments, std::string_view defaultPasses);
  /// Throws for any error that is not specific to one scene. `getDefaultPasses` applies when `--passes` is
  /// absent.
  BatchPlan(const Arguments& arguments, DefaultPassSelector getDefaultPasses);

  /// The tasks of one scene are contiguous.
  [[nodiscard]] const std::vector<BatchTask>& getTasks() const { return tasks_; }
  [[nodiscard]] const ParameterSweep& getSweep() const { return sweep_; }
  /// Returns 0 for a local run.
  [[nodiscard]] int getSlurmTaskCount() const { return slurmTaskCount_; }
  /// Returns the interval in frames.
  [[nodiscard]] int getCheckpointInterval() const { return checkpointInterval_; }

  /// Loads the task's scene and validates it against the options. Throws `InputError`.
  [[nodiscard]] OutputJob loadJob(const BatchTask& task) const;

 private:
  void parseFarmOptions();
  void createTasks();

  const Arguments& arguments_;
  DefaultPassSelector getDefaultPasses_;
  ParameterSweep sweep_;
  std::vector<int> frames_;
  std::vector<std::string> passes_, formats_, movieFormats_;
  int shardIndex_ = 0;
  int shardCount_ = 1;
  int slurmTaskCount_ = 0;
  int checkpointInterval_ = 250;
  std::vector<BatchTask> tasks_;
};

}  // namespace tarn::cli
