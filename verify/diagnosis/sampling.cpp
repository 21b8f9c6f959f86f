#include "verify/diagnosis/sampling.h"

#include "core/base/grid_domain.h"

namespace tarn::diagnosis {
namespace {

void accumulateShifted(const Grid& grid, Boundary boundary, const Size2& offset, float weight, Grid& sum) {
  const TexelRect inside = TexelRect{Size2::Zero(), sum.size()} & TexelRect{-offset, sum.size() - offset};
  for (int j = 0; j < sum.height(); ++j) {
    const bool hasInside = !inside.empty() && j >= inside.begin.y() && j < inside.end.y();
    const Range interior = hasInside ? Range{inside.begin.x(), inside.end.x()} : Range{0, 0};
    for (int i = interior.begin; i < interior.end; ++i) {
      sum(i, j) += weight * grid(i + offset.x(), j + offset.y());
    }
    for (const Range edge : {Range{0, interior.begin}, Range{interior.end, sum.width()}}) {
      for (int i = edge.begin; i < edge.end; ++i) {
        sum(i, j) += weight * fetchTexel(grid, boundary, i + offset.x(), j + offset.y());
      }
    }
  }
}

}  // namespace

float fetchTexel(const Grid& grid, Boundary boundary, int i, int j) {
  if (i >= 0 && j >= 0 && i < grid.width() && j < grid.height()) return grid(i, j);
  const auto resolveIndex = [&](int index, int count) {
    return boundary == Boundary::Wrap ? (index % count + count) % count : std::clamp(index, 0, count - 1);
  };
  return boundary == Boundary::Zero ? 0 : grid(resolveIndex(i, grid.width()), resolveIndex(j, grid.height()));
}

void accumulateBilinear(const Grid& grid, Boundary boundary, const Vec2& offset, float weight, Grid& sum) {
  const Eigen::Array2d clampedOffset = offset.array().min(1e6).max(-1e6);
  for (const Size2& corner : {Size2(0, 0), Size2(1, 0), Size2(0, 1), Size2(1, 1)}) {
    const Size2 integerOffset = clampedOffset.floor().cast<int>() + corner;
    const auto bilinearWeight =
        static_cast<float>((1 - (clampedOffset - integerOffset.cast<double>()).abs()).prod());
    if (bilinearWeight != 0) accumulateShifted(grid, boundary, integerOffset, weight * bilinearWeight, sum);
  }
}

}  // namespace tarn::diagnosis
