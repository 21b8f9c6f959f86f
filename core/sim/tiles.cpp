#include "core/sim/tiles.h"

#include "core/base/parallel.h"

namespace tarn {
namespace {

constexpr int kKindShift = 32;
constexpr int kColumnShift = 36;
constexpr int kRowShift = 50;

uint64_t packEntry(uint64_t column, uint64_t row, uint64_t kind = 0, uint64_t item = 0) {
  return row << kRowShift | column << kColumnShift | kind << kKindShift | item;
}

Size2 unpackTile(uint64_t entry) {
  return {(entry & ((uint64_t{1} << kRowShift) - 1)) >> kColumnShift, entry >> kRowShift};
}

TexelRect getTileRange(const TexelRect& rect) {
  if (rect.empty()) return {Size2::Zero(), Size2::Zero()};
  return {rect.begin / kTileSide, (rect.end - 1) / kTileSide + 1};
}

}  // namespace

void parallelForTiles(size_t count, const std::function<void(size_t)>& visit) {
  constexpr size_t kTilesPerTask = 16;
  parallelFor(static_cast<int>((count + kTilesPerTask - 1) / kTilesPerTask), [&](size_t group) {
    for (size_t n = group * kTilesPerTask; n < std::min(count, (group + 1) * kTilesPerTask); ++n) visit(n);
  });
}

void TileBins::add(int item, const TexelRect& rect, int kind) {
  forEachTexel(getTileRange(rect),
               [&](int column, int row) { entries_.push_back(packEntry(column, row, kind, item)); });
}

void TileBins::addWhereOccupied(int item, const TexelRect& rect, int kind) {
  if (sortedCount_ == 0) {
    std::ranges::sort(entries_);
    sortedCount_ = entries_.size();
  }
  const TexelRect tiles = getTileRange(rect);
  const auto findOccupiedColumn = [&](int column, int row) {
    const auto occupied = std::span(entries_).first(sortedCount_);
    const auto found = std::ranges::lower_bound(occupied, packEntry(column, row));
    return found != occupied.end() && unpackTile(*found).y() == row ? unpackTile(*found).x() : tiles.end.x();
  };
  for (int row = tiles.begin.y(); row < tiles.end.y(); ++row) {
    for (int column = findOccupiedColumn(tiles.begin.x(), row); column < tiles.end.x();
         column = findOccupiedColumn(column + 1, row)) {
      entries_.push_back(packEntry(column, row, kind, item));
    }
  }
}

std::vector<Tile> TileBins::buildTiles() {
  std::ranges::sort(entries_);
  items_.assign(entries_.begin(), entries_.end());  // The low bits.
  std::vector<Tile> tiles;
  tiles.reserve(std::min<size_t>(entries_.size(), (gridRect_.end / kTileSide + 1).prod()));
  for (size_t n = 0; n < entries_.size(); ++n) {
    if (n == 0 || entries_[n] >> kColumnShift != entries_[n - 1] >> kColumnShift) {
      const Size2 origin = unpackTile(entries_[n]) * kTileSide;
      tiles.push_back({gridRect_ & TexelRect{origin, origin + kTileSide}, {}});
    }
    std::span<const int>& kindItems = tiles.back().items[entries_[n] >> kKindShift & 3];
    kindItems = {&items_[n - kindItems.size()], kindItems.size() + 1};
  }
  return tiles;
}

void TileBins::forEachTile(const std::function<void(const Tile&)>& visit) && {
  const std::vector<Tile> occupiedTiles = buildTiles();
  parallelForTiles(occupiedTiles.size(), [&](size_t n) { visit(occupiedTiles[n]); });
}

}  // namespace tarn
