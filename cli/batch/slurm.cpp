#include "cli/batch/slurm.h"

#include <format>

#include "core/base/subprocess.h"

namespace tarn::cli {
namespace {

std::string replaceCharacter(std::string_view text, char character, std::string_view replacement) {
  std::string result;
  for (const char& c : text) result += c == character ? replacement : std::string_view(&c, 1);
  return result;
}

std::string quoteForShell(std::string_view text) {
  return std::format("'{}'", replaceCharacter(text, '\'', R"('\'')"));
}

/// The script requeues a killed task. Slurm does so on node failure or preemption, but not when only the
/// process is killed.
std::string formatTaskScript(const Arguments& arguments, int taskCount) {
  const std::vector<std::string> commandLine =
      arguments.rebuildCommandLine({"slurm", "sbatch", "overwrite", "resume"});
  std::string quotedArguments;
  for (size_t n = 1; n < commandLine.size(); ++n) {
    quotedArguments.append(" ").append(quoteForShell(commandLine[n]));
  }
  return std::format(R"(#!/bin/sh
{} {} --resume --shard "$SLURM_ARRAY_TASK_ID/{}"{}
status=$?
if [ $status = 137 ] && [ "${{SLURM_RESTART_COUNT:-0}}" -lt 3 ]; then
  scontrol requeue "${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID"
fi
exit $status
)",
                     quoteForShell(std::filesystem::read_symlink("/proc/self/exe").string()), commandLine[0],
                     taskCount, quotedArguments);
}

}  // namespace

std::string submitToSlurm(const Arguments& arguments, int taskCount,
                          const std::filesystem::path& logDirectory) {
  std::vector<std::string> commandLine{
      "sbatch",
      "--parsable",
      "--job-name=tarn",
      "--requeue",
      "--open-mode=append",
      std::format("--array=0-{}", taskCount - 1),
      std::format("--output={}/slurm-%A_%a.log", replaceCharacter(logDirectory.string(), '%', "%%"))};
  if (const auto threads = arguments.getLastValue("threads")) {
    commandLine.push_back("--cpus-per-task=" + *threads);
  }
  std::ranges::copy(arguments.getValues("sbatch"), std::back_inserter(commandLine));
  const std::string output = captureSubprocessOutput(commandLine, formatTaskScript(arguments, taskCount));
  return output.substr(0, output.find_first_of(";\n"));
}

}  // namespace tarn::cli
