#pragma once

#include <functional>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "core/base/grid.h"

namespace tarn::bench {

struct Peer {
  std::string name;
  std::function<void()> run;
};

/// Times `tarn` and `peers` interleaved, so that all run under the same machine conditions. Each call
/// performs `workUnits` units. Reports the median throughputs, in 10^9 units per second, and the median of
/// Tarn's speedup over the fastest peer.
void benchmarkAgainstPeers(benchmark::State& state, double workUnits, const std::function<void()>& tarn,
                           const std::vector<Peer>& peers);

/// Configures a benchmark that calls `benchmarkAgainstPeers`.
void configurePeerBenchmark(benchmark::internal::Benchmark* family);

std::function<void()> repeatJob(int repeatCount, std::function<void()> job);

std::vector<float> copyTexels(ConstFloatView plane);

/// Fails the benchmark if `peerResult` differs from `tarnResult`. `relativeTolerance` is a fraction of the
/// maximum value.
void requireAgreement(benchmark::State& state, const Grid& tarnResult, const std::vector<float>& peerResult,
                      double relativeTolerance);

}  // namespace tarn::bench
