#include <algorithm>
#include <numeric>

#include "tests/bench/peers.h"

namespace tarn::bench {

void BaselineFlock::sortIntoCells() {
  const int count = static_cast<int>(state[0].size());
  std::array<float, 3> minCorner{};
  std::array<int, 3> cellCounts{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = std::ranges::minmax(state[axis]);
    minCorner[axis] = low;
    cellCounts[axis] = static_cast<int>(high - low) + 3;
  }
  rowStride = cellCounts[0];
  layerStride = cellCounts[0] * cellCounts[1];
  cells.resize(count);
  cellStarts.assign(layerStride * cellCounts[2] + 1, 0);
  for (int n = 0; n < count; ++n) {
    const auto getCellCoordinate = [&](int axis) {
      return static_cast<int>(state[axis][n] - minCorner[axis]) + 1;
    };
    ++cellStarts[cells[n] = getCellCoordinate(2) * layerStride + getCellCoordinate(1) * rowStride +
                            getCellCoordinate(0)];
  }
  std::partial_sum(cellStarts.begin(), cellStarts.end(), cellStarts.begin());
  order.resize(count);
  for (int n = count - 1; n >= 0; --n) order[--cellStarts[cells[n]]] = n;
  for (int component = 0; component < 6; ++component) {
    sorted[component].resize(count);
    for (int n = 0; n < count; ++n) sorted[component][n] = state[component][order[n]];
  }
}

void BaselineFlock::sumNeighbours(float spacing) {
  sortIntoCells();
  const int count = static_cast<int>(order.size());
  totals.resize(count);
  const float* __restrict x = sorted[0].data();
  const float* __restrict y = sorted[1].data();
  const float* __restrict z = sorted[2].data();
  const float* __restrict u = sorted[3].data();
  const float* __restrict v = sorted[4].data();
  const float* __restrict w = sorted[5].data();
#pragma omp parallel for schedule(dynamic, 128)
  for (int n = 0; n < count; ++n) {
    // NOLINTNEXTLINE(readability-isolate-declaration)
    float weightSum = 0, ox = 0, oy = 0, oz = 0, hx = 0, hy = 0, hz = 0, cx = 0, cy = 0, cz = 0;
    for (int row = 0; row < 9; ++row) {
      const int cell = cells[order[n]] + (row / 3 - 1) * layerStride + (row % 3 - 1) * rowStride;
      const int end = cellStarts[cell + 2];
      for (int m = cellStarts[cell - 1]; m < end; ++m) {
        const float dx = x[m] - x[n];
        const float dy = y[m] - y[n];
        const float dz = z[m] - z[n];
        const float distanceSquared = dx * dx + dy * dy + dz * dz;
        const float weight = std::max(0.0F, 1 - distanceSquared);
        const float repulsion =
            std::max(0.0F, spacing * spacing - distanceSquared) / (distanceSquared + spacing * spacing / 16);
        weightSum += weight;
        ox += weight * dx, oy += weight * dy, oz += weight * dz;
        hx += weight * u[m], hy += weight * v[m], hz += weight * w[m];
        cx += repulsion * dx, cy += repulsion * dy, cz += repulsion * dz;
      }
    }
    totals[order[n]] = (ox + oy + oz + hx + hy + hz) / weightSum + (cx + cy + cz) / spacing;
  }
}

}  // namespace tarn::bench
