#pragma once

#include <atomic>

#include "core/base/parallel.h"
#include "core/sim/tiles.h"

// Sparse per-tile changes that one step makes to a grid. They are precomputed, so that the temporal block
// scheduler can apply them during its updates.
namespace tarn {

template <class Values>
class Patches {
 public:
  struct Patch {
    Patch() {}  // NOLINT(modernize-use-equals-default): a default would let the vector zero every value.

    TexelRect rect;
    Values values;

    /// Returns `rows` of the patch, mapped onto `plane`.
    template <class Real>
    [[nodiscard]] PatchRows<Real> getRows(GridView<Real> plane, Range rows,
                                          const TileValues<Real>& tile) const {
      return {plane.origin + rows.begin * plane.stride + rect.begin.x(), plane.stride, &tile(0, rows.begin),
              rows.end - rows.begin};
    }
  };

  void clear() { patches_.clear(); }

  /// Creates one patch per tile, whose values `fill(tile, values)` writes, in parallel.
  template <class Fill>
  void assign(const std::vector<Tile>& tiles, Fill fill) {
    patches_.clear();
    patches_.resize(tiles.size());
    parallelForTiles(tiles.size(), [&](size_t n) {
      patches_[n].rect = tiles[n].rect;
      fill(tiles[n], patches_[n].values);
    });
  }

  /// Calls `visit(patch, overlap)` for each patch that intersects `rows`, with the rows in common.
  template <class Visit>
  void forEachIn(Range rows, Visit visit) const {
    auto patch =
        std::ranges::partition_point(patches_, [&](const Patch& p) { return p.rect.end.y() <= rows.begin; });
    for (; patch != patches_.end() && patch->rect.begin.y() < rows.end; ++patch) {
      visit(*patch,
            Range{std::max(rows.begin, patch->rect.begin.y()), std::min(rows.end, patch->rect.end.y())});
    }
  }

  [[nodiscard]] bool empty() const { return patches_.empty(); }
  [[nodiscard]] size_t getByteCount() const { return patches_.size() * sizeof(Patch); }

 private:
  std::vector<Patch> patches_;
};

/// Calls `build(n, steps[n])` in parallel for as many leading steps as fit in cache, and returns that count.
/// Beyond it, the patches dominate the run time instead of the grid.
template <class Values, class Build>
int buildPatches(std::span<Patches<Values>> steps, Build build) {
  constexpr size_t kMaxBytes = size_t{8} << 20;
  const auto stepCount = static_cast<int>(steps.size());
  std::atomic<int> nextStep = 0;
  std::atomic<size_t> byteCount = 0;
  parallelForBands(std::min(stepCount, getThreadCount()), [&](int /*band*/) {
    for (int n = 0; byteCount < kMaxBytes && (n = nextStep++) < stepCount;) {
      build(n, steps[n]);
      byteCount += steps[n].getByteCount();
    }
  });
  return std::min<int>(nextStep, stepCount);
}

}  // namespace tarn
