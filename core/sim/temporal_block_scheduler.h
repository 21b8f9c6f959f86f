#pragma once

#include <functional>

#include "core/base/grid_view.h"
#include "core/base/math.h"

namespace tarn {

/// The maximum number of steps in one `Effect::advance` call.
constexpr int kMaxBatchSteps = 16;

/// Schedules successive updates of a grid. A row of update n reads update n - 1 within `stencilRadius` rows,
/// and may overwrite update n - 2.
struct TemporalBlockScheduler {
  Size2 size;
  int updateCount;
  int stencilRadius;
  bool isPeriodic;    ///< Whether the first row neighbours the last.
  int bytesPerTexel;  ///< Summed over all grids that an update accesses.

  /// Calls `update(updateIndex, rows)` until each update has covered each row once. Conflicting calls never
  /// run concurrently.
  void run(const std::function<void(int updateIndex, Range rows)>& update) const;

  /// Returns the number of updates applied to a row per load from memory.
  [[nodiscard]] int getBlockDepth() const;
};

}  // namespace tarn
