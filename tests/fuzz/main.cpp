// Runs Tarn on seeded, mutated inputs, each in a separate process, and reports those that crash, hang, or
// produce a NaN. Usage: tarn_fuzz COUNT [KIND [FIRST_SEED]]
#include <cstring>
#include <iostream>
#include <map>
#include <print>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "tests/fuzz/cases.h"
#include "tests/support/temporary_directory.h"

namespace tarn::fuzz {
namespace {

constexpr int kRejectedExitCode = 2;

void limitResources() {
#ifdef __SANITIZE_ADDRESS__
  constexpr rlim_t kSeconds = 120;
#else
  constexpr rlim_t kSeconds = 20;
  constexpr rlimit kMemoryLimit{rlim_t{4} << 30, rlim_t{4} << 30};
  setrlimit(RLIMIT_AS, &kMemoryLimit);
#endif
  constexpr rlimit kCpuLimit{kSeconds, kSeconds + 1};
  constexpr rlimit kCoreDumpLimit{0, 0};
  setrlimit(RLIMIT_CPU, &kCpuLimit);
  setrlimit(RLIMIT_CORE, &kCoreDumpLimit);
  alarm(30 * kSeconds);
}

/// Runs `action` in a child process and returns its `waitpid` status. The parent starts no threads, so
/// forking is safe.
int runInSubprocess(const std::function<void()>& action, bool isSilent = false) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    if (isSilent) close(STDERR_FILENO);
    limitResources();
    try {
      runWithThreads(1, action);
    } catch (const InputError&) {
      _exit(kRejectedExitCode);
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

/// Removes the mutations that are not needed to reproduce `status`, and prints the rest.
void minimizeAndReport(FuzzCase failingCase, int status) {
  const bool isHang = WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU;
  for (size_t n = failingCase.mutations.size(); !isHang && n-- > 0;) {
    std::vector<std::string> reduced = failingCase.mutations;
    reduced.erase(reduced.begin() + static_cast<ptrdiff_t>(n));
    if (runInSubprocess([&] { failingCase.run(reduced); }, /*isSilent=*/true) == status) {
      failingCase.mutations = reduced;
    }
  }
  std::print("{}: {}", WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failed", failingCase.description);
  for (const std::string& mutation : failingCase.mutations) std::print(" '{}'", mutation);
  std::print("\n");
  std::fflush(stdout);
}

int runFuzzCases(const std::string& kind, FuzzCase (*generateCase)(FuzzRng&), int firstSeed, int caseCount) {
  int rejectedCount = 0;
  int failureCount = 0;
  for (int seed = firstSeed; seed < firstSeed + caseCount; ++seed) {
    FuzzRng rng(seed);
    const FuzzCase fuzzCase = generateCase(rng);
    const int status = runInSubprocess([&] { fuzzCase.run(fuzzCase.mutations); });
    if (status == W_EXITCODE(kRejectedExitCode, 0)) {
      ++rejectedCount;
    } else if (status != 0) {
      ++failureCount;
      std::print("{} {} ", kind, seed);
      minimizeAndReport(fuzzCase, status);
    }
  }
  std::print("{}: {} accepted, {} refused, {} faults\n", kind, caseCount - rejectedCount - failureCount,
             rejectedCount, failureCount);
  return failureCount;
}

int runFuzzer(const std::vector<std::string>& arguments) {
  const std::map<std::string, FuzzCase (*)(FuzzRng&)> generators{{"keys", generateSceneKeysCase},
                                                                 {"text", generateSceneTextCase},
                                                                 {"ports", generatePortCase},
                                                                 {"meshes", generateMeshCase},
                                                                 {"images", generateImageCase}};
  if (arguments.empty() || (arguments.size() > 1 && !generators.contains(arguments[1]))) {
    throw InputError("usage: tarn_fuzz COUNT [keys|text|ports|meshes|images [FIRST_SEED]]");
  }
  const test::TemporaryDirectory directory;
  std::filesystem::current_path(directory.path());
  std::filesystem::copy(TARN_SOURCE_DIR "/golden/ports", "ports", std::filesystem::copy_options::recursive);
  if (runInSubprocess(writeSeedCorpus) != 0) throw RunError("cannot write the samples");
  int failureCount = 0;
  for (const auto& [kind, generateCase] : generators) {
    if (arguments.size() > 1 && arguments[1] != kind) continue;
    failureCount += runFuzzCases(kind, generateCase, arguments.size() > 2 ? std::stoi(arguments[2]) : 0,
                                 std::stoi(arguments[0]));
  }
  return failureCount > 0 ? 1 : 0;
}

}  // namespace
}  // namespace tarn::fuzz

int main(int argc, char** argv) {
  try {
    return tarn::fuzz::runFuzzer({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
