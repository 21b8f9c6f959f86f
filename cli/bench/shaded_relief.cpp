#include "cli/bench/shaded_relief.h"

#include "core/base/parallel.h"
#include "core/sim/tiles.h"

namespace tarn {
namespace {

/// Returns the slope toward the top left corner. Uses adjacent texels, so that a checkerboard pattern is
/// visible.
float computeSlope(const Grid& heights, int i, int j) {
  return 2 * heights(i, j) - heights(std::max(0, i - 1), j) - heights(i, std::max(0, j - 1));
}

}  // namespace

Image renderShadedRelief(const Grid& heights, const Grid& reference) {
  constexpr int kMaxImageSize = 512;
  double fourthPowerSum = 0;  // Weights waves more than the flat areas between them.
  forEachTexel(reference.size(), [&](int i, int j) {
    fourthPowerSum += square(square<double>(computeSlope(reference, i, j)));
  });
  const double slopeScale = std::max(1e-30, std::pow(fourthPowerSum / reference.size().prod(), 0.25));

  const Rgb flatColor(0.11F, 0.36F, 0.5F);
  const Rgb litColor(0.9F, 0.98F, 1);
  const Rgb shadowColor(0, 0.04F, 0.12F);
  const int blockSize = (heights.size().maxCoeff() + kMaxImageSize - 1) / kMaxImageSize;
  return generateImage((heights.size() + blockSize - 1) / blockSize, 3, [&](int x, int y) -> Rgb {
    const TexelRect block{Size2(x, y) * blockSize, (Size2(x + 1, y + 1) * blockSize).min(heights.size())};
    Rgb sum = Rgb::Zero();
    forEachTexel(block, [&](int i, int j) {
      const auto light = static_cast<float>(std::tanh(0.7 * computeSlope(heights, i, j) / slopeScale));
      sum += std::isnan(light) ? Rgb(1, 0, 1)
                               : mix(flatColor, light > 0 ? litColor : shadowColor, std::abs(light));
    });
    return sum / static_cast<float>((block.end - block.begin).prod());
  });
}

}  // namespace tarn
