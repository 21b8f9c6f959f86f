#pragma once

#include <csignal>
#include <string>
#include <vector>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/io/input_file.h"
#include "tests/support/temporary_directory.h"

namespace tarn::test {

struct ProcessResult {
  int status;  ///< The exit code, or 128 plus the signal number, as in a shell.
  std::string out, err;
  double peakBytes;
};

/// A `tarn` subprocess with its own working directory.
class Process {
 public:
  /// `limit` is a resource limit, such as {RLIMIT_FSIZE, 4096}.
  Process(const TemporaryDirectory& directory, std::vector<std::string> arguments,
          std::pair<int, rlim_t> limit = {RLIMIT_CORE, 0}) {
    std::string program = TARN_PROGRAM;
    std::vector<char*> argv{program.data()};
    for (std::string& argument : arguments) argv.push_back(argument.data());
    argv.push_back(nullptr);
    const std::string out = logDirectory_ / "out";
    const std::string err = logDirectory_ / "err";
    const rlimit resourceLimit{limit.second, limit.second};

    std::fflush(nullptr);  // Otherwise the child inherits buffered output and prints it again.
    pid_ = fork();
    if (pid_ != 0) return;
    std::signal(SIGINT, SIG_DFL);
    if (chdir(directory.path().c_str()) == 0 && std::freopen(out.c_str(), "w", stdout) != nullptr &&
        std::freopen(err.c_str(), "w", stderr) != nullptr && setrlimit(limit.first, &resourceLimit) == 0) {
      execv(argv[0], argv.data());
    }
    _exit(127);
  }

  void sendSignal(int signalNumber) const { kill(pid_, signalNumber); }

  [[nodiscard]] ProcessResult wait() const {
    int status = 0;
    rusage usage{};
    wait4(pid_, &status, 0, &usage);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            readTextFile(logDirectory_ / "out"), readTextFile(logDirectory_ / "err"),
            1024.0 * static_cast<double>(usage.ru_maxrss)};
  }

 private:
  TemporaryDirectory logDirectory_;
  pid_t pid_ = 0;
};

inline ProcessResult runTarn(const TemporaryDirectory& directory, std::vector<std::string> arguments) {
  return Process(directory, std::move(arguments)).wait();
}

/// Returns the sorted names in `directory`, including hidden files.
inline std::vector<std::string> listFileNames(const std::filesystem::path& directory) {
  std::vector<std::string> names;
  std::error_code ignoredError;
  for (const auto& entry : std::filesystem::directory_iterator(directory, ignoredError)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace tarn::test
