#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <tarn/tarn.h>

namespace {

using tarn::api::Check;
using tarn::api::Scene;
using tarn::api::Simulation;
using tarn::api::Verdict;

constexpr int kSide = 64;

/// Stands for the engine's code.
struct Pond {
  float damping;
  std::vector<float> heights, previous;

  void step() {
    const auto at = [&](int x, int y) {
      return heights[std::clamp(y, 0, kSide - 1) * kSide + std::clamp(x, 0, kSide - 1)];
    };
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        float& next = previous[y * kSide + x];
        next = ((at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1)) / 2 - next) * damping;
      }
    }
    std::swap(heights, previous);
  }
};

Verdict checkPond(float damping) {
  const Scene scene = Scene()
                          .set("time.fps", 60)  // A frame for each step.
                          .set("ripple.resolution", {kSide, kSide})
                          .set("ripple.damping", 0.98)
                          .set("ripple.drops", "[{ time = 0, position = [0.5, -0.3], radius = 0.4 }]");
  Simulation reference(scene);
  Check check(scene, "ripple_height");
  Pond pond{damping, std::vector<float>(kSide * kSide), std::vector<float>(kSide * kSide)};
  for (int frame = 1; frame <= 40; ++frame) {
    reference.step();
    const std::vector<float> drops = reference.read("ripple_source").values;
    for (size_t n = 0; n < drops.size(); ++n) {
      pond.heights[n] += drops[n];
      pond.previous[n] += drops[n];
    }
    pond.step();
    check.add(frame, {pond.heights.data(), kSide, kSide});
  }
  return check.verdict();
}

TEST(Pond, MatchesTarn) {
  const Verdict verdict = checkPond(0.98F);
  EXPECT_TRUE(verdict.passed) << verdict;
}

TEST(Pond, AWrongConstantIsNamed) {
  const Verdict verdict = checkPond(0.97F);
  EXPECT_FALSE(verdict.passed);
  ASSERT_FALSE(verdict.causes.empty()) << verdict;
  EXPECT_EQ(verdict.causes[0].id, "damping");
}

TEST(Buoyancy, ReadsTheSameWaveAsTarn) {
  Simulation sea(Scene::fromToml(
      "water.waves = [{ direction = 0, wavelength = 8, amplitude = 0.3, steepness = 0, speed = 2 }]"));
  sea.seek(45);
  const double engineHeight = 0.3 * std::sin(2 * std::acos(-1.0) / 8 * (1.25 - 2 * sea.time()));
  EXPECT_NEAR(sea.surfaceAt(1.25, 0).height, engineHeight, 1e-6);
}

TEST(Scenes, AMisspeltKeyIsAnError) {
  EXPECT_THROW(Simulation(Scene().set("ripple.dampnig", 0.9)), tarn::api::Error);
}

}  // namespace
