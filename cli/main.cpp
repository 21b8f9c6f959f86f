#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <format>
#include <print>

#include "cli/commands.h"
#include "core/base/error.h"
#include "core/base/interrupt.h"
#include "core/base/limits.h"

namespace tarn::cli {
namespace {

struct Command {
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  ExitCode (*run)(Arguments&);
};

constexpr std::array kCommands{
    Command{"render", "SCENE...", "Path-trace frames, and any other pass", runRender},
    Command{"simulate", "SCENE...", "Write the exact passes, with no path tracing", runSimulate},
    Command{"golden", "verify|update [DIR]", "Check or rewrite the reference outputs of a folder of scenes",
            runGolden},
    Command{"compare", "EXPECTED ACTUAL", "Compare two images or sequences, and say why they differ",
            runCompare},
    Command{"bench", "[SCENE]", "Time the solvers and texture formats, and measure their errors", runBench},
    Command{"check", "PORT...", "Check a shader, or an engine's dumps, and say what is wrong", runCheck},
    Command{"inputs", "PORT", "Write what an engine needs to compute a port's pass", runInputs},
    Command{"lint", "SCENE...", "Validate scenes, and report stability, wave loops and memory", runLint},
    Command{"query", "SCENE", "Height, normal and velocity of the surface at given points and times",
            runQuery},
    Command{"fish", "SCENE", "Write where every fish is in each frame, as CSV", runFish},
    Command{"init", "[FILE]", "Write a starter scene or port file", runInit},
    Command{"keys", "[TABLE]", "List the keys of a scene or port file", runKeys},
    Command{"examples", "", "Print the folder of example scenes and goldens", runExamples},
    Command{"completion", "bash|zsh", "Print a shell's completion script", runCompletion},
    Command{"manual", "", "Print the man page", runManual},
};

void printUsage(std::FILE* stream) {
  std::print(stream, "Tarn: the CPU ground truth for game water.\n\nUsage: tarn COMMAND [OPTIONS]\n\n");
  for (const Command& command : kCommands) {
    std::print(stream, "  {:<28}{}\n", std::format("{} {}", command.name, command.operands), command.summary);
  }
  std::print(stream,
             "\nTo begin: tarn init pond.toml && tarn render pond.toml\n"
             "For a command's options: tarn COMMAND --help\n"
             "Exit codes: 0 done, 1 mismatch, 2 bad usage or input, 3 failed while running.\n");
}

ExitCode dispatchCommand(std::vector<std::string> tokens) {
  if (tokens.size() == 2 && tokens[0] == "help") tokens = {tokens[1], "--help"};
  if (tokens.empty()) {
    printUsage(stderr);
    return ExitCode::BadInput;
  }
  const std::string name = tokens[0];
  if (name == "--help" || name == "-h" || name == "help") {
    printUsage(stdout);
    return ExitCode::Success;
  }
  if (name == "--version") {
    std::print("tarn {}\n", TARN_VERSION);
    return ExitCode::Success;
  }

  std::vector<std::string> names;
  for (const Command& command : kCommands) {
    if (command.name == name) {
      Arguments arguments(tokens, command.operands, command.summary);
      return command.run(arguments);
    }
    names.emplace_back(command.name);
  }
  throw InputError(std::format("unknown command \"{}\"; {}", name, formatSuggestion(name, names)));
}

int reportFailure(ExitCode exitCode, const char* message) {
  std::fputs(message, stderr);  // Unlike `std::println`, it cannot throw.
  std::fputc('\n', stderr);
  return static_cast<int>(exitCode);
}

}  // namespace

std::pair<ExitCode, std::string> classifyException(const std::exception& error) {
  waitIfInterrupted();
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return {ExitCode::Failed, "out of memory"};
  return {dynamic_cast<const InputError*>(&error) != nullptr ? ExitCode::BadInput : ExitCode::Failed,
          error.what()};
}

std::vector<Usage> collectCommandUsages() {
  std::vector<Usage> usages;
  for (const Command& command : kCommands) {
    Arguments arguments(
        usages.emplace_back(Usage{std::string(command.name), command.operands, command.summary}));
    command.run(arguments);
  }
  return usages;
}

}  // namespace tarn::cli

int main(int argc, char** argv) {
  using tarn::cli::ExitCode;
  using tarn::cli::reportFailure;
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails the write, as a full disk does.
  std::signal(SIGCHLD, SIG_DFL);  // If the parent ignores it, the exit status of every child would be lost.
  tarn::limitMallocArenas();
  try {
    tarn::requireStartupMemory();
    tarn::installInterruptHandler();
    const ExitCode exitCode = tarn::cli::dispatchCommand({argv + 1, argv + argc});
    tarn::waitIfInterrupted();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      return reportFailure(ExitCode::Failed, "cannot write to standard output");
    }
    return static_cast<int>(exitCode);
  } catch (const std::exception& error) {
    const auto [exitCode, message] = tarn::cli::classifyException(error);
    return reportFailure(exitCode, message.c_str());
  }
}
