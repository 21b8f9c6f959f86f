#pragma once

#include "cli/bench/benchmark_case.h"

namespace tarn {

/// Returns a line for each variant that a GPU could run, and that no other variant of its size dominates in
/// both texture traffic and worst error.
std::vector<std::string> describeParetoFront(const std::vector<BenchmarkCase>& cases);

}  // namespace tarn
