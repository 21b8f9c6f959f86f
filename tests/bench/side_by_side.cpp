#include "tests/bench/side_by_side.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

namespace tarn::bench {
namespace {

double measureSeconds(const std::function<void()>& job) {
  // The previous implementation's threads spin-wait after their last job, and would occupy a core.
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  const auto start = std::chrono::steady_clock::now();
  job();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

void benchmarkAgainstPeers(benchmark::State& state, double workUnits, const std::function<void()>& tarn,
                           const std::vector<Peer>& peers) {
  std::vector<double> tarnSeconds;
  std::vector<std::vector<double>> peerSeconds(peers.size());
  std::vector<std::vector<double>> ratios(peers.size());
  while (state.KeepRunning()) {
    tarnSeconds.push_back(measureSeconds(tarn));
    for (size_t n = 0; n < peers.size(); ++n) {
      peerSeconds[n].push_back(measureSeconds(peers[n].run));
      ratios[n].push_back(peerSeconds[n].back() / tarnSeconds.back());
    }
    state.SetIterationTime(tarnSeconds.back());
  }
  state.counters["tarn"] = workUnits / median(tarnSeconds) / 1e9;
  double ratio = HUGE_VAL;
  for (size_t n = 0; n < peers.size(); ++n) {
    state.counters[peers[n].name] = workUnits / median(peerSeconds[n]) / 1e9;
    ratio = std::min(ratio, median(ratios[n]));
  }
  state.counters["ratio"] = ratio;
}

void configurePeerBenchmark(benchmark::internal::Benchmark* family) {
  family->Iterations(7)->UseManualTime()->Unit(benchmark::kMillisecond);
}

std::function<void()> repeatJob(int repeatCount, std::function<void()> job) {
  return [repeatCount, job = std::move(job)] {
    for (int n = 0; n < repeatCount; ++n) job();
  };
}

std::vector<float> copyTexels(ConstFloatView plane) {
  std::vector<float> texels;
  for (int j = 0; j < plane.height; ++j) {
    std::copy_n(plane.origin + j * plane.stride, plane.width, std::back_inserter(texels));
  }
  return texels;
}

void requireAgreement(benchmark::State& state, const Grid& tarnResult, const std::vector<float>& peerResult,
                      double relativeTolerance) {
  const std::vector<float> texels = copyTexels(tarnResult.getConstView());
  const double tolerance = relativeTolerance * std::max(1e-30F, std::ranges::max(texels));
  if (!std::ranges::equal(texels, peerResult,
                          [&](float a, float b) { return std::abs(a - b) <= tolerance; })) {
    state.SkipWithError("Tarn and a peer differ");
  }
}

}  // namespace tarn::bench

BENCHMARK_MAIN();
