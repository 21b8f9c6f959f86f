#pragma once

#include <span>

#include "core/sim/step_poses.h"
#include "core/sim/tiles.h"

namespace tarn {

/// One actor's brush, placed in the world.
struct Stamp {
  Vec2 center;
  double radius;
  Vec2 xAxis;  ///< The brush's +X, of unit length.
  const Brush* brush;
  double value;

  [[nodiscard]] double evaluateStrength(const Vec2& point) const {
    const Vec2 offset = (point - center) / radius;
    return brush->evaluate({offset.dot(xAxis), offset.y() * xAxis.x() - offset.x() * xAxis.y()});
  }
  [[nodiscard]] TexelRect getTexelRect(const GridDomain& grid) const {
    return grid.getCoveringRect(center, radius * xAxis.cwiseAbs().sum());
  }
};

/// The strongest stamp at a texel.
struct StampSample {
  double strength;
  const Stamp* stamp;
};

struct StampCoverage {
  TileValues<double> strengths;
  TileValues<double> stampIndices;  ///< Valid where the strength is not 0. Doubles, to match its SIMD lanes.

  [[nodiscard]] StampSample getSample(int i, int j, const std::vector<Stamp>& stamps) const {
    return {strengths(i, j),
            strengths(i, j) > 0 ? &stamps[static_cast<size_t>(stampIndices(i, j))] : nullptr};
  }
};

/// Returns the trail window's offset from its configured centre at `step`, in texels: integers if the window
/// snaps.
Vec2 getTrailScroll(const Scene& scene, int64_t step);
GridDomain getTrailWindow(const Scene& scene, int64_t step);

/// Returns the stamps of the actors that are present, interact, and lie inside the window.
std::vector<Stamp> collectStamps(const Scene& scene, const StepPoses& poses);

TileBins binStamps(const std::vector<Stamp>& stamps, const GridDomain& grid);

/// Returns the strongest stamp among `indices` at each texel of `tile`. Ties go to the earliest stamp.
StampCoverage computeStampCoverage(const Kernels& kernels, const std::vector<Stamp>& stamps,
                                   std::span<const int> indices, const GridDomain& grid,
                                   const TexelRect& tile);

/// Calls `visit(i, j, sample)` in parallel, for each texel that a stamp covers.
template <class Visit>
void forEachStampedTexel(const Kernels& kernels, const std::vector<Stamp>& stamps, const GridDomain& grid,
                         Visit visit) {
  binStamps(stamps, grid).forEachTile([&](const Tile& tile) {
    const StampCoverage coverage = computeStampCoverage(kernels, stamps, tile.items[0], grid, tile.rect);
    forEachTexel(tile.rect, [&](int i, int j) {
      if (coverage.strengths(i, j) > 0) visit(i, j, coverage.getSample(i, j, stamps));
    });
  });
}

}  // namespace tarn
