#pragma once

#include <filesystem>

#include <nlohmann/json.hpp>

#include "cli/bench/benchmark_case.h"

// The results of `tarn bench` as JSON, and the output formats derived from it.
namespace tarn {

using BenchResults = nlohmann::ordered_json;

BenchResults serializeBenchResults(const BenchPlan& plan, const std::vector<BenchmarkCase>& cases);

/// Throws `InputError` if the file is not a saved run.
BenchResults readBenchResults(const std::filesystem::path& file);

struct BaselineComparison {
  int commonRowCount = 0;   ///< Rows present in both runs.
  int changedRowCount = 0;  ///< Common rows whose state hash differs.
};

/// Adds `speedup` and `same_state` to each row of `results` that is also in `baseline`.
BaselineComparison compareWithBaseline(BenchResults& results, const BenchResults& baseline);

std::string formatBenchTable(const BenchResults& results);
std::string formatBenchCsv(const BenchResults& results);

/// Every element of `cases` must have an image.
std::string formatBenchReport(BenchResults results, const std::vector<BenchmarkCase>& cases);

}  // namespace tarn
