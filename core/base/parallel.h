#pragma once

#include <functional>

#include "core/base/grid_domain.h"
#include "core/base/image.h"

// Every loop body runs with subnormals flushed to zero, on every thread.
namespace tarn {

/// Runs `body` for each index below `count`, balancing items of uneven cost between threads.
void parallelFor(int count, const std::function<void(int)>& body);

/// Like `parallelFor`, for up to one item per thread. Each index runs on the same thread in every call, which
/// preserves cache locality.
void parallelForBands(int count, const std::function<void(int)>& body);

/// Runs `first` and `second`, concurrently if two threads are available.
inline void runInParallel(const std::function<void()>& first, const std::function<void()>& second) {
  parallelFor(2, [&](int job) { job == 0 ? first() : second(); });
}

/// Returns the number of threads worth using for `work`. A unit of work is one ripple step of one texel.
int computeBandCount(double work);

/// Splits a grid's rows into bands. `cost` is the work per texel.
void parallelForRows(const Size2& size, double cost, const std::function<void(Range)>& body);

/// Splits a grid into square blocks of `side` texels. Blocks at the far edges may be smaller.
inline void parallelForBlocks(const Size2& size, int side,
                              const std::function<void(const TexelRect&)>& body) {
  const Size2 blockCounts = (size + side - 1) / side;
  parallelFor(blockCounts.prod(), [&](int blockIndex) {
    const Size2 corner = Size2(blockIndex % blockCounts.x(), blockIndex / blockCounts.x()) * side;
    body({corner, (corner + side).min(size)});
  });
}

/// Returns an image of `getValue(i, j)`, computed in parallel. With one channel, only the first element is
/// stored.
template <class Value>
Image generateImage(const Size2& size, int channelCount, Value getValue) {
  Image image(size, channelCount, Fill::Uninitialized);
  parallelFor(size.y(), [&](int j) {
    for (int i = 0; i < size.x(); ++i) image.setRgb(i, j, getValue(i, j));
  });
  return image;
}

/// Returns a grid of `combine(a(i, j), b(i, j))`.
template <class Real, class Combine>
Grid combineGrids(const BasicGrid<Real>& a, const BasicGrid<Real>& b, Combine combine) {
  Grid result(a.size(), Fill::Uninitialized);
  parallelForRows(a.size(), 1, [&](Range rows) {
    for (int j = rows.begin; j < rows.end; ++j) {
      // `std::ranges::transform` tests two end iterators, which prevents vectorisation.
      std::transform(a.row(j).begin(), a.row(j).end(), b.row(j).begin(), result.row(j).begin(), combine);
    }
  });
  return result;
}

/// Returns the number of threads available to a parallel loop in the calling context.
int getThreadCount();

/// Runs `job` with exactly `threadCount` threads available, or one per core for 0.
void runWithThreads(int threadCount, const std::function<void()>& job);

}  // namespace tarn
