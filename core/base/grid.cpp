#include "core/base/grid.h"

#include <bit>

#include "core/base/parallel.h"

namespace tarn {

// Avoids 4K aliasing: a load waits for any recent store with the same page offset. Stencils process four rows
// at once, in page-aligned grids, so those rows must start at well-separated offsets. At width 4096 the
// speedup is 2x.
ptrdiff_t computeRowStride(int width, int texelBytes) {
  constexpr int kPageBytes = 4'096;
  constexpr int kMinSeparationBytes = 512;
  const auto hasAliasing = [&](int stride) {
    return std::ranges::any_of(std::array{1, 2, 3, 4}, [&](int rows) {
      return (rows * stride * texelBytes + kMinSeparationBytes - 1) % kPageBytes <
             2 * kMinSeparationBytes - 1;
    });
  };
  int stride = getPaddedWidth(width) + kMaxLanes;
  while (stride * texelBytes > kPageBytes / 2 && hasAliasing(stride)) stride += kMaxLanes;
  return stride;
}

// Compares bit patterns as integers, which the compiler vectorises. Magnitudes keep their order, and NaN is
// greatest.
float computeMaxMagnitude(const Grid& grid) {
  std::vector<int32_t> rowMaxima(grid.height() + 1);
  parallelForRows(grid.size(), 1, [&](Range rows) {
    for (int j = rows.begin; j < rows.end; ++j) {
      int32_t maxBits = 0;
      for (const float value : grid.row(j)) {
        maxBits = std::max(maxBits, std::bit_cast<int32_t>(value) & INT32_MAX);
      }
      rowMaxima[j] = maxBits;
    }
  });
  return std::bit_cast<float>(std::ranges::max(rowMaxima));
}

}  // namespace tarn
