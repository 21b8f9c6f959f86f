#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "core/base/grid_domain.h"
#include "core/kernels/state_jobs.h"

namespace tarn {

/// A square region of a grid.
struct Tile {
  TexelRect rect;
  std::array<std::span<const int>, 3>
      items;  ///< For each item kind, the overlapping items in ascending order.
};

/// One value per texel of a tile, addressed by grid coordinates. Numeric values are uninitialized.
template <class T>
struct alignas(64) TileValues {
  std::array<T, size_t{kTileSide} * kTileSide> values;

  static size_t getIndex(unsigned i, unsigned j) { return (j % kTileSide) * kTileSide + i % kTileSide; }
  T& operator()(int i, int j) { return values[getIndex(i, j)]; }
  const T& operator()(int i, int j) const { return values[getIndex(i, j)]; }
};

/// World coordinates of the centres of one tile's columns and rows.
struct TileCenters {
  std::array<double, kTileSide> xs, ys;

  TileCenters(const GridDomain& grid, const TexelRect& tile) {
    for (int n = 0; n < kTileSide; ++n) xs[n] = grid.center.x() + grid.getTexelOffset(tile.begin.x() + n, 0);
    for (int n = 0; n < kTileSide; ++n) ys[n] = grid.center.y() + grid.getTexelOffset(tile.begin.y() + n, 1);
  }
  Vec2 operator()(unsigned i, unsigned j) const { return {xs[i % kTileSide], ys[j % kTileSide]}; }
};

/// Calls `visit(index)` for each of `count` tiles, in parallel if `count` justifies the overhead.
void parallelForTiles(size_t count, const std::function<void(size_t)>& visit);

/// Bins items into the tiles they overlap. Cost then scales with the texels covered rather than items times
/// grid size, and each texel has one writer.
class TileBins {
 public:
  explicit TileBins(const Size2& resolution) : gridRect_{Size2::Zero(), resolution} {}

  void add(int item, const TexelRect& rect, int kind = 0);
  /// Adds `item` only to tiles that already hold an item. All `add` calls must come first.
  void addWhereOccupied(int item, const TexelRect& rect, int kind);

  /// Returns the non-empty tiles in row-major order. They are valid for the lifetime of the bins.
  std::vector<Tile> buildTiles();

  /// Calls `visit` for each non-empty tile, in parallel.
  void forEachTile(const std::function<void(const Tile&)>& visit) &&;

 private:
  TexelRect gridRect_;
  std::vector<uint64_t>
      entries_;             ///< From the high bits down: the tile's row and column, the kind, the item.
  size_t sortedCount_ = 0;  ///< Length of the sorted prefix of `entries_`.
  std::vector<int> items_;
};

}  // namespace tarn
