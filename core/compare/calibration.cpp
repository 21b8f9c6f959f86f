#include "core/compare/calibration.h"

#include "core/base/parallel.h"

namespace tarn {

Image createCalibrationImage() {
  constexpr int kSide = 128;
  return generateImage({kSide, kSide}, 3, [](int i, int j) -> Rgb {
    const auto isInRect = [&](int left, int top, int width, int height) {
      return i >= left && i < left + width && j >= top && j < top + height;
    };
    const float u = (static_cast<float>(i) + 0.5F) / kSide;
    const float v = (static_cast<float>(j) + 0.5F) / kSide;
    // A letter F; one, two and three dots in red, green and blue; and a checkerboard, which any blur turns
    // grey.
    if (isInRect(12, 10, 10, 64) || isInRect(12, 10, 44, 10) || isInRect(12, 36, 32, 10)) return Rgb::Ones();
    for (int c = 0; c < 3; ++c) {
      if (isInRect(72, 10 + 14 * c, 14 * (c + 1), 8) && (i - 72) % 14 < 8) return Eigen::Vector3f::Unit(c);
    }
    if (isInRect(72, 54, 36, 20)) return Rgb::Constant(static_cast<float>((i + j) % 2));
    if (isInRect(0, 84, kSide, 14)) return Rgb::Constant(u);
    if (isInRect(0, 98, kSide, 30)) return Eigen::Vector3f::Unit((j - 98) / 10) * (3 * u - 1);
    return {0.05F + 0.4F * u, 0.1F + 0.3F * v, 0.35F - 0.3F * u * v};
  });
}

}  // namespace tarn
