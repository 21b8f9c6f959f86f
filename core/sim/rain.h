#pragma once

#include "core/base/random.h"
#include "core/scene/scene.h"

namespace tarn {

/// Calls `visit(time, two random numbers)` for each drop of `step`. Drop k falls at a random time in the k-th
/// interval of 1/rate, so the rain is independent of the step rate.
template <class Visit>
void forEachRaindrop(const Rain& rain, const Timing& timing, int64_t step, Visit visit) {
  if (rain.rate == 0) return;
  const auto getDropCount = [&](int64_t stepIndex) {
    return static_cast<int64_t>((timing.getStepTime(stepIndex) - timing.start) * rain.rate);
  };
  for (int64_t k = getDropCount(step - 1); k <= getDropCount(step + 1); ++k) {
    const double time = timing.start + (static_cast<double>(k) + hashToUniform(rain.seed, k, 0)) / rain.rate;
    if (timing.getNearestStep(time) == step && time >= rain.from.value_or(time) &&
        time <= rain.until.value_or(time)) {
      visit(time, Vec2(hashToUniform(rain.seed, k, 1), hashToUniform(rain.seed, k, 2)));
    }
  }
}

}  // namespace tarn
