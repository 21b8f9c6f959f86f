#pragma once

#include "core/kernels/boundary.h"
#include "core/kernels/kernels.h"
#include "core/kernels/lanes.h"

// Iterates over a grid and loads the neighbours of each vector of texels. Every stencil kernel is built on
// it.
namespace tarn::kernels {

template <class V>
struct Taps {
  V center, left, right, down, up;
  V cornerSum;      ///< The sum of the four diagonal taps.
  ptrdiff_t index;  ///< Offset from the origin of any grid of the same size.

  [[nodiscard]] V sumEdges() const { return (left + right) + (down + up); }
};

/// Reads one row from left to right, with the texels at `radius` on either side.
template <class V, bool kIsWidest = sizeof(V) == 64>
class RowCursor {
 public:
  void setRow(const LaneScalar<V>* row) { row_ = row; }
  void moveTo(ptrdiff_t i) { i_ = i; }
  [[nodiscard]] V getCenter() const { return loadLanes<V>(row_ + i_); }
  [[nodiscard]] V getLeft(int radius) const { return loadLanes<V>(row_ + i_ - radius); }
  [[nodiscard]] V getRight(int radius) const { return loadLanes<V>(row_ + i_ + radius); }

 private:
  const LaneScalar<V>* row_;
  ptrdiff_t i_;
};

#ifdef __AVX512F__
/// Vectors this wide would each straddle two cache lines, so neighbours come from registers instead.
template <class V>
class RowCursor<V, true> {
 public:
  void setRow(const LaneScalar<V>* row) {
    row_ = row;
    current_ = loadLanes<V>(row - kLaneCount<V>);
    next_ = loadLanes<V>(row);
  }
  void moveTo(ptrdiff_t i) {
    previous_ = current_;
    current_ = next_;
    next_ = loadLanes<V>(row_ + i + kLaneCount<V>);
  }
  [[nodiscard]] V getCenter() const { return current_; }
  [[nodiscard]] V getLeft(int radius) const {
    return extractLanes(kLaneCount<V> - radius, previous_, current_);
  }
  [[nodiscard]] V getRight(int radius) const { return extractLanes(radius, current_, next_); }

 private:
  /// Returns one vector of the concatenation of `low` and `high`, starting at lane `first`.
  static V extractLanes(int first, V low, V high) {
    using Lanes = xsimd::batch<xsimd::as_integer_t<LaneScalar<V>>, xsimd::avx512f>;
    if constexpr (kLaneCount<V> == 16) {
      return _mm512_permutex2var_ps(low, xsimd::to_int(getLaneIndices<V>()) + Lanes(first), high);
    } else {
      return _mm512_permutex2var_pd(low, xsimd::to_int(getLaneIndices<V>()) + Lanes(first), high);
    }
  }

  const LaneScalar<V>* row_;
  V previous_, current_, next_;
};
#endif

/// Visits rows `j`, `j + radius` and so on together, so that each is loaded once for itself and its
/// neighbours. All results are computed before any is stored: a store would force the compiler to reload
/// every input.
template <class V, int kRows, class Compute, class Store>
[[gnu::always_inline]] inline void visitRows(const Stencil<LaneScalar<V>>& grid, int j, Compute compute,
                                             Store store) {
  const int radius = grid.radius;
  const ptrdiff_t first = j * grid.values.stride;
  const ptrdiff_t rowStep = grid.radius * grid.values.stride;
  FixedArray<RowCursor<V>, kRows + 2> rows;
  rows[0].setRow(getRowOrBoundary(grid.values, j - grid.radius, grid.boundary, grid.zeroRow));
  rows[kRows + 1].setRow(getRowOrBoundary(grid.values, j + kRows * grid.radius, grid.boundary, grid.zeroRow));
  unrollLoop<kRows>([&](int n) { rows[n + 1].setRow(grid.values.origin + first + n * rowStep); });

  const ptrdiff_t width = grid.values.width;
  for (ptrdiff_t i = 0; i < width; i += kLaneCount<V>) {
    unrollLoop<kRows + 2>([&](int n) { rows[n].moveTo(i); });
    const auto sumHorizontal = [&](int n) { return rows[n].getLeft(radius) + rows[n].getRight(radius); };
    FixedArray<decltype(compute(Taps<V>{})), kRows> results;
    unrollLoop<kRows>([&](int n) {
      results[n] = compute(Taps<V>{rows[n + 1].getCenter(), rows[n + 1].getLeft(radius),
                                   rows[n + 1].getRight(radius), rows[n].getCenter(), rows[n + 2].getCenter(),
                                   sumHorizontal(n) + sumHorizontal(n + 2), first + n * rowStep + i});
    });
    unrollLoop<kRows>([&](int n) { store(first + n * rowStep + i, results[n]); });
  }
}

/// Calls `store(index, compute(taps))` for each vector in `rows`. Unused taps have no cost.
template <class V, int kRows = kRowsPerBlock, class Compute, class Store>
[[gnu::flatten]] void applyStencil(const Stencil<LaneScalar<V>> grid, Range rows, Compute compute,
                                   Store store) {
  int j = rows.begin;
  if constexpr (!kIsScalar<V> && kRows > 1) {
    for (; j + kRows * grid.radius <= rows.end; j += kRows * grid.radius) {
      for (int phase = 0; phase < grid.radius; ++phase) {
        visitRows<V, kRows>(grid, j + phase, compute, store);
      }
    }
  }
  for (; j < rows.end; ++j) visitRows<V, 1>(grid, j, compute, store);
}

}  // namespace tarn::kernels
