#pragma once

#include <functional>

#include "cli/arguments.h"
#include "core/kernels/isa.h"

// Options that several commands have.
namespace tarn::cli {

constexpr int kMaxThreads = 1'024;

/// Parses `text` as an integer from 1 to `maxCount`. Throws `InputError` otherwise.
int parseCount(std::string_view option, std::string_view text, int maxCount);

void declareSetOption(Arguments& arguments);

/// Returns the sorted union of all `--frames` values, or an empty list if the option is absent.
std::vector<int> getRequestedFrames(const Arguments& arguments);

/// `--threads`, `--isa` and `--quiet`. These options never change a job's result.
struct ExecutionOptions {
  int threadCount = 0;
  Isa isa = getBestIsa();
  bool quiet = false;

  static void declareOptions(Arguments& arguments);
  explicit ExecutionOptions(const Arguments& arguments);
};

}  // namespace tarn::cli
