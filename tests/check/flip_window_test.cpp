#include "core/compare/flip.h"
#include "tests/support/helpers.h"

namespace tarn::test {
namespace {

TEST(FlipWindow, WorstMeanMatchesExhaustiveSearch) {
  TestRng rng(7);
  for (int iteration = 0; iteration < 40; ++iteration) {
    const Size2 size(rng.getInt(1, 20), rng.getInt(1, 20));
    const Image errors = makeImage(size, 1, [&](int, int, int) { return rng.getReal(0, 1); });
    const Size2 window = size.min(6);
    const auto computeMean = [&](const Size2& corner) {
      return computeGridMean(makeImage(
          window, 1, [&](int i, int j, int) { return errors[0](corner.x() + i, corner.y() + j); })[0]);
    };
    double expected = 0;
    for (int top = 0; top + window.y() <= size.y(); ++top) {
      for (int left = 0; left + window.x() <= size.x(); ++left) {
        expected = std::max(expected, computeMean({left, top}));
      }
    }
    const auto [rect, mean] = findWorstWindow(errors[0], 6);
    EXPECT_NEAR(mean, expected, 1e-12);
    EXPECT_NEAR(computeMean(rect.begin), expected, 1e-12);
  }
}

TEST(FlipWindow, SmallFaultFailsAtAnyPosition) {
  const Image grey = makeImage({192, 192}, 3, [](int, int, int) { return 0.2; });
  for (const int origin : {64, 72, 83, 166}) {
    const Image faulty = makeImage(grey.size(), 3, [&](int i, int j, int channel) {
      const bool isInside = std::min(i, j) >= origin && std::max(i, j) < origin + 26;
      return isInside ? static_cast<double>(channel != 1) : 0.2;
    });
    const FrameDifference difference = compareFrame(grey, faulty, {.flip = FlipTolerance()});
    EXPECT_LT(difference.flip.value_or(FlipScore{.mean = 1}).mean, FlipTolerance().mean);
    EXPECT_FALSE(difference.passed) << origin;
  }
}

}  // namespace
}  // namespace tarn::test
