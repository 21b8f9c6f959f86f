#include <cmath>
#include <numbers>

#include "tests/bench/peers.h"

// Built with -ffast-math too, which lets the compiler call libmvec.
namespace tarn::bench {

void sumBaselineWaves(const std::vector<BaselineWave>& waves, int side, float* x, float* y, float* z) {
#pragma omp parallel for schedule(static)
  for (int j = 0; j < side; ++j) {
    const size_t row = static_cast<size_t>(j) * side;
    for (int i = 0; i < side; ++i) x[row + i] = y[row + i] = z[row + i] = 0;
    for (const BaselineWave wave : waves) {
      const float rowPhase = wave.ky * static_cast<float>(j) + wave.phase;
#pragma omp simd
      for (int i = 0; i < side; ++i) {
        // A sine and a cosine of one angle would become sincosf, which GCC does not vectorise.
        const float angle = wave.kx * static_cast<float>(i) + rowPhase;
        const float cosine = std::sin(angle + std::numbers::pi_v<float> / 2);
        x[row + i] += wave.amplitudeX * cosine;
        y[row + i] += wave.amplitudeY * cosine;
        z[row + i] += wave.amplitudeZ * std::sin(angle);
      }
    }
  }
}

}  // namespace tarn::bench
