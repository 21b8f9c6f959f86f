#include "cli/bench/roofline.h"

#include <chrono>

#include <unistd.h>

#include "core/sim/ripple/field.h"

namespace tarn {
namespace {

/// Returns the highest rate of several calls of `work()`, which returns the amount of work done.
template <class Work>
double measurePeakRate(Work work) {
  double peakRate = 0;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    const double workCount = work();
    peakRate =
        std::max(peakRate,
                 workCount / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return peakRate;
}

template <class Real>
double measureArithmeticRate(const Kernels& kernels) {
  return measurePeakRate([&] {
    std::vector<double> operationCounts(getThreadCount());
    parallelForBands(getThreadCount(), [&](int band) {
      BasicGrid<Real> ones({2 * kMaxLanes, 1});
      ones.fill(1);
      operationCounts[band] =
          getStateKernels<Real>(kernels).runPeakArithmetic(2'000'000, ones.getView().origin);
    });
    return operationCounts.front() * getThreadCount();
  });
}

double getLastLevelCacheBytes() {
  return static_cast<double>(
      std::max({sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE), 8L << 20}));
}

double measureMemoryBandwidth(const Kernels& kernels) {
  constexpr int kWidth = 4'096;
  constexpr double kMaxBytes = 512 << 20;
  Grid grid({kWidth,
             static_cast<int>(std::min(kMaxBytes, 4 * getLastLevelCacheBytes()) / (kWidth * sizeof(float)))});
  return measurePeakRate([&] {
    parallelForRows(grid.size(), 1,
                    [&](Range rows) { kernels.floats.quantizeRows(grid.getView(), rows, {Storage::F16}); });
    return 2.0 * sizeof(float) * grid.size().prod();
  });
}

/// Counts the operations in the formula as written. Rounding to the storage format is excluded: it is free on
/// a GPU.
double countOperationsPerCell(const RippleSettings& ripple) {
  const std::array<double, 6> solverOperations{6, 9, 10, 14, 16, 5};
  const double fftOperations =
      ripple.solver == Solver::Deep ? 5 * std::log2(ripple.grid.resolution.cast<double>().prod()) : 0;
  return solverOperations.at(static_cast<size_t>(ripple.solver)) + fftOperations;
}

}  // namespace

MachineRates measureMachineRates(Isa isa) {
  return {measureArithmeticRate<float>(*isa.kernels), measureArithmeticRate<double>(*isa.kernels),
          measureMemoryBandwidth(*getBestIsa().kernels)};
}

RooflineLimit computeRooflineLimit(const RippleSettings& ripple, int stepsPerOutput,
                                   const MachineRates& rates) {
  const double computeLimit =
      (ripple.format.storage == Storage::F64 ? rates.doubleOpsPerSecond : rates.floatOpsPerSecond) /
      countOperationsPerCell(ripple);
  const TemporalBlockScheduler scheduler =
      createRippleScheduler(ripple, std::clamp(stepsPerOutput, 1, kMaxBatchSteps));
  if (scheduler.bytesPerTexel * scheduler.size.cast<double>().prod() < getLastLevelCacheBytes()) {
    return {computeLimit, false};
  }
  // Each pass over memory reads every grid, and writes back the heights.
  const int depth = ripple.solver == Solver::Deep ? 1 : scheduler.getBlockDepth();
  const double memoryLimit = rates.memoryBandwidth * depth /
                             (scheduler.bytesPerTexel + std::min(depth, 2) * getRealSize(ripple.format));
  return {std::min(computeLimit, memoryLimit), memoryLimit < computeLimit};
}

}  // namespace tarn
