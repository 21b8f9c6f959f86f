#include "cli/bench/pareto_front.h"

#include <format>

namespace tarn {
namespace {

/// Returns the magnitude and name of the largest error. An error that is unmeasurable, because the waves
/// decayed, is infinite.
std::pair<double, const char*> findWorstError(const BenchmarkCase& benchmarkCase) {
  const auto getMagnitude = [](double error) { return std::isfinite(error) ? std::abs(error) : HUGE_VAL; };
  const SolverAccuracy& accuracy = benchmarkCase.accuracy;
  return std::max({std::pair<double, const char*>(getMagnitude(benchmarkCase.drift), "drift"),
                   {getMagnitude(accuracy.dispersion), "dispersion"},
                   {getMagnitude(accuracy.anisotropy), "anisotropy"},
                   {getMagnitude(accuracy.energy), "energy"}},
                  [](const auto& a, const auto& b) { return a.first < b.first; });
}

std::string describeVariant(const BenchmarkCase& benchmarkCase, const std::vector<BenchmarkCase>& cases) {
  const auto [error, name] = findWorstError(benchmarkCase);
  std::string text =
      std::format("{} in {}, {}x{}: {:.0f} kB a step; its worst error is {:.2g}%, in {}",
                  getName(benchmarkCase.solver), getName(benchmarkCase.storage), benchmarkCase.resolution.x(),
                  benchmarkCase.resolution.y(), benchmarkCase.textureTraffic / 1e3, 100 * error, name);
  const auto rtzCase = std::ranges::find_if(cases, [&](const BenchmarkCase& other) {
    return other.storage == Storage::F16Rtz && other.solver == benchmarkCase.solver &&
           (other.resolution == benchmarkCase.resolution).all();
  });
  if (benchmarkCase.storage == Storage::F16 && rtzCase != cases.end()) {
    text +=
        std::format("; or {:.0f}% where the GPU rounds toward zero", 100 * findWorstError(*rtzCase).first);
  }
  return text;
}

}  // namespace

std::vector<std::string> describeParetoFront(const std::vector<BenchmarkCase>& cases) {
  constexpr double kMaxUsableError = 0.25;
  constexpr double kMaxErrorRatio = 0.8;  // Relative to the previous listed variant's error.
  std::vector<BenchmarkCase> candidates = cases;
  std::erase_if(candidates,
                [](const BenchmarkCase& benchmarkCase) { return benchmarkCase.storage == Storage::F64; });
  const auto getCost = [](const BenchmarkCase& benchmarkCase) {
    return std::pair(benchmarkCase.resolution.prod(), benchmarkCase.textureTraffic);
  };
  std::ranges::stable_sort(candidates, {}, [&](const BenchmarkCase& benchmarkCase) {
    return std::pair(getCost(benchmarkCase), findWorstError(benchmarkCase).first);
  });

  std::vector<std::string> descriptions;
  double errorThreshold = kMaxUsableError;
  for (size_t n = 0; n < candidates.size(); ++n) {
    const BenchmarkCase& benchmarkCase = candidates[n];
    if (n > 0 && getCost(benchmarkCase).first != getCost(candidates[n - 1]).first) {
      errorThreshold = kMaxUsableError;
    }
    if (findWorstError(benchmarkCase).first >= errorThreshold) continue;
    errorThreshold = kMaxErrorRatio * findWorstError(benchmarkCase).first;
    descriptions.push_back(describeVariant(benchmarkCase, cases));
  }
  if (descriptions.empty()) {
    descriptions.push_back(std::format("none: each has an error of {:.0f}% or more", 100 * kMaxUsableError));
  }
  return descriptions;
}

}  // namespace tarn
