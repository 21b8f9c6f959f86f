
#include <format>

#include "core/sim/fish/schools.h"
#include "tests/bench/peers.h"
#include "tests/bench/side_by_side.h"

// One school in open water, so that the number of neighbours per fish is roughly independent of the fish
// count.
namespace tarn::bench {
namespace {

Scene createSchoolScene(int64_t count) {
  return parseScene(std::format(
      "water.endless = true\nfish = [{{ count = {}, position = [0, 0, -20], settle = 1 }}]", count));
}

/// Times complete simulation steps.
void flocking(benchmark::State& state) {
  const Scene scene = createSchoolScene(state.range(0));
  FishSimulation schools(scene, *getBestIsa().kernels);
  int64_t step = 0;
  while (state.KeepRunning()) {
    ++step;
    schools.advance(step, step);
  }
  state.counters["per_fish"] =
      benchmark::Counter(static_cast<double>(state.range(0)),
                         benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

/// Times the sort into cells and the three neighbour sums.
void neighbourSums(benchmark::State& state) {
  const Scene scene = createSchoolScene(state.range(0));
  const School& school = scene.fish->schools[0];
  const Kernels& kernels = *getBestIsa().kernels;
  std::vector<Fish> fish = FishSimulation(scene, kernels).getFish(0);
  BaselineFlock flock;
  for (int n = 0; n < school.count; ++n) {
    fish[n].index = n;
    for (int axis = 0; axis < 3; ++axis) {
      flock.state[axis].push_back(static_cast<float>(fish[n].position[axis] / school.sight));
      flock.state[3 + axis].push_back(static_cast<float>(fish[n].direction[axis]));
    }
  }

  NeighbourSearch neighbours;
  Grid tarnTotals({school.count, 1});
  const auto sumNeighbours = [&] {
    neighbours.computeNeighbourhoods(
        kernels, fish, school.sight, school.spacing,
        [&](std::span<Fish> batch, std::span<const Neighbourhood> neighbourhoods) {
          for (size_t n = 0; n < batch.size(); ++n) {
            tarnTotals(static_cast<int>(batch[n].index), 0) =
                static_cast<float>((neighbourhoods[n].meanOffset + neighbourhoods[n].meanDirection +
                                    neighbourhoods[n].separation)
                                       .sum());
          }
        });
  };
  const int repeatCount = std::max(1, 200'000 / school.count);
  const auto spacing = static_cast<float>(school.spacing / school.sight);
  benchmarkAgainstPeers(state, 1e3 * repeatCount * school.count, repeatJob(repeatCount, sumNeighbours),
                        {{"loop", repeatJob(repeatCount, [&] { flock.sumNeighbours(spacing); })}});
  requireAgreement(state, tarnTotals, flock.totals, 1e-3);
  state.SetLabel("millions of fish a second");
}

BENCHMARK(flocking)
    ->RangeMultiplier(10)
    ->Range(1000, 100'000)
    ->Iterations(60)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(neighbourSums)->RangeMultiplier(10)->Range(1000, 100'000)->Apply(configurePeerBenchmark);

}  // namespace
}  // namespace tarn::bench
