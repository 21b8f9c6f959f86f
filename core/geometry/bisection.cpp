#include "core/geometry/bisection.h"

#include <bit>

#include "core/base/parallel.h"

namespace tarn {
namespace {

/// For each texel, the maximum height error if the triangles whose hypotenuse it bisects are not split. The
/// triangles tile a square whose side is a power of two. A triangle that extends beyond the grid has infinite
/// error and must split.
class SplitErrors {
 public:
  SplitErrors(const Grid& heights, const TerrainLodCriteria& criteria)
      : heights_(heights), criteria_(criteria), errors_(heights.size()) {
    for (int step = 1; step < side_; step *= 2) {
      forEachAtStep(step, [&](const Size2& cell) {
        if (cell.sum() % 2 == 1) {
          updateEdgeMidpoint(cell * step, cell.x() % 2 == 1 ? Size2(step, 0) : Size2(0, step), step);
        }
      });
      forEachAtStep(step, [&](const Size2& cell) {
        if (cell.prod() % 2 == 1) updateSquareCenter(cell * step, (cell / 2).sum() % 2 == 0 ? 1 : -1, step);
      });
    }
  }

  [[nodiscard]] int getSide() const { return side_; }
  [[nodiscard]] bool contains(const Size2& texel) const {
    return (texel >= 0).all() && (texel < heights_.size()).all();
  }
  [[nodiscard]] float at(const Size2& texel) const {
    if (contains(texel)) return errors_(texel.x(), texel.y());
    return (texel < 0).any() || (texel > side_).any() ? 0 : HUGE_VALF;
  }

 private:
  template <class Visit>
  void forEachAtStep(int step, Visit visit) const {
    const Size2 cells = (heights_.size() - 1) / step + 1;
    parallelForRows(cells, 30, [&](Range rows) {
      for (int j = rows.begin; j < rows.end; ++j) {
        for (int i = 0; i < cells.x(); ++i) visit(Size2(i, j));
      }
    });
  }

  [[nodiscard]] float getHeight(const Size2& texel) const { return heights_(texel.x(), texel.y()); }

  /// Stores the error of `texel`. Its dependent vertices are at offset `toChild`, rotated by each multiple of
  /// 90 degrees.
  void storeError(const Size2& texel, const Size2& toEnd, Size2 toChild, float childError) {
    for (int rotation = 0; rotation < 4 && !toChild.isZero();
         ++rotation, toChild = Size2(-toChild.y(), toChild.x())) {
      childError = std::max(childError, at(texel + toChild));
    }
    errors_(texel.x(), texel.y()) =
        contains(texel + toEnd) && contains(texel - toEnd)
            ? childError +
                  std::abs(getHeight(texel) - (getHeight(texel + toEnd) + getHeight(texel - toEnd)) / 2)
            : HUGE_VALF;
  }

  void updateSquareCenter(const Size2& texel, int diagonal, int step) {
    storeError(texel, {step, diagonal * step}, {step, 0}, 0);
  }
  void updateEdgeMidpoint(const Size2& texel, const Size2& toEnd, int step) {
    storeError(texel, toEnd, Size2::Constant(step / 2), step == 1 && isPreserved(texel) ? HUGE_VALF : 0);
  }

  /// Returns whether any of the four smallest triangles around `texel` overlaps the preserved height range.
  [[nodiscard]] bool isPreserved(const Size2& texel) const {
    float low = getHeight(texel);
    float high = low;
    for (const Size2& step : {Size2(1, 0), Size2(-1, 0), Size2(0, 1), Size2(0, -1)}) {
      if (!contains(texel + step)) continue;
      low = std::min(low, getHeight(texel + step));
      high = std::max(high, getHeight(texel + step));
    }
    return low <= criteria_.maxPreservedHeight && high >= criteria_.minPreservedHeight;
  }

  const Grid& heights_;
  const TerrainLodCriteria& criteria_;
  Grid errors_;
  int side_ = static_cast<int>(std::bit_ceil(static_cast<unsigned>(heights_.size().maxCoeff() - 1)));
};

}  // namespace

std::vector<TexelTriangle> triangulateHeightField(const Grid& heights, const GridDomain& domain,
                                                  const TerrainLodCriteria& criteria) {
  // In hypotenuse lengths: the radius of a disc that contains a triangle and the discs of all dependent
  // vertices.
  constexpr double kNestedRadius = 1.25;
  const SplitErrors errors(heights, criteria);
  double verticalDistance = HUGE_VAL;  // The same for every vertex, so that the tests stay nested.
  for (int j = 0; j < heights.height(); ++j) {
    const auto [low, high] = std::ranges::minmax(heights.row(j));
    verticalDistance =
        std::min(verticalDistance, std::max({0.0, criteria.eye.z() - high, low - criteria.eye.z()}));
  }
  const double texelSize = domain.getTexelSize().maxCoeff();
  const auto needsSplit = [&](const Size2& midpoint, const Size2& longEdge) {
    const double horizontalDistance =
        (domain.getTexelCenter(midpoint.x(), midpoint.y()) - criteria.eye.head<2>()).norm() -
        kNestedRadius * texelSize * longEdge.cast<double>().matrix().norm();
    return errors.at(midpoint) > criteria.maxAngularError * std::max(horizontalDistance, verticalDistance);
  };

  // The right-angle vertex comes first.
  const int side = errors.getSide();
  std::vector<TexelTriangle> stack{{{{side, 0}, {side, side}, {0, 0}}}, {{{0, side}, {0, 0}, {side, side}}}};
  std::vector<TexelTriangle> triangles;
  while (!stack.empty()) {
    const auto [apex, from, to] = stack.back();
    stack.pop_back();
    if (!errors.contains(apex.min(from).min(to))) continue;
    const Size2 midpoint = (from + to) / 2;
    if ((to - from).abs().maxCoeff() > 1 && needsSplit(midpoint, to - from)) {
      stack.push_back({midpoint, apex, from});
      stack.push_back({midpoint, to, apex});
    } else if (errors.contains(apex.max(from).max(to))) {
      triangles.push_back({apex, from, to});
    }
  }
  return triangles;
}

}  // namespace tarn
