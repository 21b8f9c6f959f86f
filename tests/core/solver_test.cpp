#include "core/scene/solver.h"

#include <format>

#include "core/sim/ripple/ripples.h"
#include "tests/support/naive_solvers.h"

// Tests the solvers against the physics that they model.
namespace tarn::test {
namespace {

Image makeGaussianPulse(const Size2& size, double column, double width) {
  return makeImage(size, 1, [&](int i, int, int) { return std::exp(-square((i - column) / width)); });
}

/// Returns the column and height of the maximum of `sign` times `heights` in columns [`begin`, `end`) of row
/// 0.
std::pair<double, double> findPeak(const Image& heights, int begin, int end, float sign = 1) {
  const auto columns = heights[0].row(0).subspan(begin, end - begin);
  const auto peak = std::ranges::max_element(columns, {}, [&](float height) { return sign * height; });
  return {begin + (peak - columns.begin()), *peak};
}

TEST(Solvers, WaveSpeedMatchesSettingWithSubsteps) {
  for (const char* keys :
       {"solver = 'velocity'\nspeed = 2.5", "solver = 'courant'\nspeed = 2.5\ntap_stride = 2",
        "solver = 'nine_point'\nspeed = 2.5", "solver = 'shallow'\ndepth = 0.637"}) {
    const Scene scene =
        makeRippleScene(makeGaussianPulse({801, 2}, 400, 25), std::string("damping = 1\n") + keys);
    EXPECT_GT(scene.ripple.substeps, 1) << keys;
    EXPECT_NEAR(findPeak(computeTestPass(scene, "ripple_height", 120), 400, 801).first, 400 + 2.5 * 120, 1.5)
        << keys;
  }
}

TEST(Solvers, ClassicDecaysMeanHeightAndVelocityConservesIt) {
  const Image initial = makeGaussianPulse({40, 30}, 20, 8);
  EXPECT_NEAR(
      computeGridMean(computeTestPass(makeRippleScene(initial, "damping = 0.9"), "ripple_height", 300)[0]), 0,
      1e-6);
  EXPECT_NEAR(computeGridMean(computeTestPass(makeRippleScene(initial, "damping = 0.9\nsolver = 'velocity'"),
                                              "ripple_height", 300)[0]),
              computeGridMean(initial[0]), 1e-6);
}

TEST(ShallowWater, DepthStepMatchesLambReflectionAndTransmission) {
  // A quarter of the depth halves the speed. Transmission is 2 c1 / (c1 + c2), and reflection is (c1 - c2) /
  // (c1 + c2).
  const Scene scene = makeRippleScene(makeGaussianPulse({1000, 2}, 0, 30), R"(
    solver = "shallow"
    depth = 0.04
    damping = 1
    [[actors]]
    shape = "box"
    size = [500, 10, 1]
    position = [250, 0, -0.51]
    interacts = false)");
  const double speed = std::sqrt(9.81 * 0.04);
  const Image heights = computeTestPass(scene, "ripple_height", 1200);
  const auto [transmitted, transmittedHeight] = findPeak(heights, 500, 1000);
  const auto [reflected, reflectedHeight] = findPeak(heights, 0, 500);
  EXPECT_NEAR(transmitted - 500, (1200 * speed - 500) / 2, 2);
  EXPECT_NEAR(500 - reflected, 1200 * speed - 500, 3);
  EXPECT_NEAR(transmittedHeight / 0.5, 4.0 / 3, 0.04);
  EXPECT_NEAR(reflectedHeight / 0.5, 1.0 / 3, 0.02);
}

TEST(Obstacles, ReflectWavesWithoutTransmission) {
  const std::string wall = "\n[[actors]]\nshape = 'box'\nsize = [6, 10, 2]\n";
  const std::string movingWall =
      wall + "path = [{ time = 0, position = [0, 0, 0] }, { time = 1e6, position = [0, 1, 0] }]";
  // Masking the heights inverts the reflected wave. Dry land, like a real wall, does not.
  for (const auto& [keys, sign] : {std::pair{"solver = 'courant'\nobstacles = 'still'" + wall, -1.0F},
                                   {"solver = 'velocity'\nc2 = 0.25\nobstacles = 'all'" + movingWall, -1.0F},
                                   {"solver = 'shallow'\ndepth = 0.0255" + wall, 1.0F}}) {
    const Image heights = computeTestPass(
        makeRippleScene(makeGaussianPulse({400, 2}, 80, 12), "damping = 1\n" + keys), "ripple_height", 330);
    EXPECT_NEAR(findPeak(heights, 120, 195, sign).second, 0.5 * sign, 0.02) << keys;
    EXPECT_NEAR(findPeak(heights, 205, 400).second, 0, 1e-6) << keys;
  }
  const Image unobstructed = computeTestPass(
      makeRippleScene(makeGaussianPulse({400, 2}, 80, 12), "damping = 1\nsolver = 'courant'" + wall),
      "ripple_height", 330);
  EXPECT_NEAR(findPeak(unobstructed, 205, 400).second, 0.5, 0.02);
}

TEST(Obstacles, StayFixedInWorldSpaceWhenGridScrolls) {
  Scene scene = makeRippleScene(makeImage({32, 32}, 1, [](int, int, int) { return 0.1; }), R"(
    follow = "guide"
    obstacles = "still"
    rain = { rate = 20, radius = 8 }
    [[actors]]
    name = "guide"
    visible = false
    path = [{ time = 0, position = [0, 0, 0] }, { time = 9, position = [18, -9, 0] }]
    [[actors]]
    shape = "box"
    size = [4, 4, 2]
    position = [26, -20, 0])");
  scene.ripple.obstacleMask =
      std::make_shared<Image>(makeImage({32, 32}, 1, [](int i, int j, int) { return i == 20 && j == 5; }));
  const Image heights = computeTestPass(scene, "ripple_height", 12);
  for (int j = 0; j < 32; ++j) {
    for (int i = 0; i < 32; ++i) {
      const bool isObstacle = (i >= 22 && i < 26 && j >= 3 && j < 7) || (i == 2 && j == 14);
      ASSERT_EQ(heights[0](i, j) == 0, isObstacle) << i << ", " << j;
    }
  }
}

TEST(DeepWater, StandingWavesFollowDispersionRelation) {
  TestRng rng(13);
  for (int trial = 0; trial < 30; ++trial) {
    const Size2 size = trial % 5 == 0 ? Size2(64, 32) : Size2(rng.getInt(1, 70), rng.getInt(1, 70));
    const auto boundary = static_cast<Boundary>(trial % 3);
    const Eigen::Array2d halfWaves(rng.getInt(1, size.x()) - 1, rng.getInt(1, size.y()) - 1);
    const std::array<Eigen::Array2d, 3> modes{halfWaves, 2 * (halfWaves / 2).floor(), halfWaves + 1};
    const Vec2 k = kPi * modes[trial % 3] / size.cast<double>();
    const double phase = std::array{0.0, 0.7, -kPi / 2}[trial % 3];
    const Image initial = makeImage(size, 1, [&](int i, int j, int) {
      return std::cos(k.x() * (i + 0.5) + phase) * std::cos(k.y() * (j + 0.5) + phase);
    });

    Scene scene = makeRippleScene(
        initial, std::format("solver = 'deep'\ndamping = 1\nstorage = '{}'", trial % 2 == 0 ? "f32" : "f64"));
    scene.ripple.boundary = boundary;
    scene.ripple.grid.size.y() *= 2;
    const double w = std::sqrt(9.81 * std::hypot(k.x(), k.y() / 2));
    const double halfUpdate =
        0.5 / scene.ripple.substeps;  // The wave is at rest midway between its two initial heights.
    const double amplitude = std::cos(w * (9 + halfUpdate)) / std::cos(w * halfUpdate);
    const Image expected =
        makeImage(size, 1, [&](int i, int j, int) { return amplitude * initial[0](i, j); });
    EXPECT_TRUE(isMatch(compareWithTolerance(expected, computeTestPass(scene, "ripple_height", 9),
                                             {5e-5 / expected.computeMaxMagnitude(), 0})))
        << trial;
  }
}

/// Returns the wake's half-angle in degrees, measured 10 to 15 m behind a ball that moves at 1.2 m/s.
double measureWakeAngle(const std::string& solver) {
  const Scene scene = parseScene(std::format(R"(
    time = {{ fps = 1, step_rate = 20 }}
    ripple = {{ size = [40.96, 20.48], resolution = [512, 256], damping = 0.999, boundary = "absorb", {} }}
    [[actors]]
    radius = 0.12
    path = [{{ time = 0, position = [-19, 0, 0] }}, {{ time = 30, position = [17, 0, 0] }}])",
                                             solver));
  const Image heights = computeTestPass(scene, "ripple_height", 30);
  Eigen::ArrayXd energies = Eigen::ArrayXd::Zero(80);
  Eigen::ArrayXd counts = energies + 1e-9;
  forEachTexel(scene.ripple.grid.getFullRect(), [&](int i, int j) {
    const Vec2 behind = Vec2(17, 0) - scene.ripple.grid.getTexelCenter(i, j);
    if (behind.x() < 10 || behind.x() > 15) return;
    const int bin =
        std::min(79, static_cast<int>(2 * std::atan2(std::abs(behind.y()), behind.x()) / radians(1)));
    energies[bin] += square(heights[0](i, j));
    counts[bin] += 1;
  });
  // The cusp is an Airy function, which at the wedge's very edge has 0.44 of its peak's energy.
  const Eigen::ArrayXd mean = energies / counts;
  int edge = 79;
  while (mean[edge] < 0.44 * mean.maxCoeff()) --edge;
  return (edge + 1) / 2.0;
}

TEST(DeepWater, WakeHasKelvinAngleAndShallowWakeHasMachAngle) {
  EXPECT_NEAR(measureWakeAngle("solver = 'deep'"), 19.47, 0.75);
  EXPECT_NEAR(measureWakeAngle("solver = 'shallow', depth = 0.03"),
              std::asin(std::sqrt(9.81 * 0.03) / 1.2) / radians(1), 2);
}

TEST(SolverKeys, InvalidValuesAreRejectedWithCause) {
  const auto getError = [](const std::string& keys) {
    return captureInputError([&] { parseScene("[ripple]\n" + keys); });
  };
  EXPECT_THAT(getError("solver = 'courant'\nc2 = 0.51"), HasSubstr("stability limit of 0.5"));
  EXPECT_THAT(getError("speed = 1"), HasSubstr("velocity, courant and nine_point"));
  EXPECT_THAT(getError("solver = 'courant'\nc2 = 0.1\nspeed = 1"), HasSubstr("cannot be given with"));
  EXPECT_THAT(getError("solver = 'courant'\nspeed = 1e5"), HasSubstr("the limit is 1000"));
  EXPECT_THAT(getError("tap_stride = 2"), HasSubstr("courant"));
  EXPECT_THAT(getError("absorb_width = 2"), HasSubstr("absorb"));
  EXPECT_THAT(getError("storage = 'half'"), HasSubstr("f16"));
}

TEST(Storage, CaptureIsQuantizedToItsFormat) {
  const std::string text =
      "waterfalls = [{ position = [0, 0, -3], height = 4 }]\n[[actors]]\nradius = 1\nposition = [0, 0, "
      "-1.05]";
  const Scene exact = parseScene(text);
  const Scene coarse = parseScene(
      text, "scene.toml", {"ripple.capture.storage='unorm8'", "waterfalls.0.capture_storage='f16_rtz'"});
  for (const auto& entry : {std::pair{"ripple_capture", coarse.ripple.capture.format},
                            {"waterfall_depth", coarse.waterfalls[0].captureFormat}}) {
    const Image fine = computeTestPass(exact, entry.first, 1);
    const Image expected = makeImage(
        fine.size(), 1, [&](int i, int j, int) { return quantizeNaive(entry.second, fine[0](i, j)); });
    EXPECT_TRUE(isMatch(compareBits(expected, computeTestPass(coarse, entry.first, 1))));
    EXPECT_FALSE(isMatch(compareBits(fine, expected)));
  }
}

}  // namespace
}  // namespace tarn::test
