#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/buffer.h"
#include "core/base/grid_view.h"
#include "core/base/math.h"

namespace tarn {

/// Accumulates polygons by their exact area coverage of each texel in a range of rows, as font rasterisers
/// do. Each edge stores only the delta across it, and a prefix sum along the row gives the values. Thin
/// polygons have very high density and their edges nearly cancel, so the sums are doubles.
class CoverageAccumulator {
 public:
  using Value = Eigen::Array4d;

  CoverageAccumulator(int width, Range rows)
      : width_(width),
        rows_(rows),
        deltas_(static_cast<size_t>(width + 2) * (rows.end - rows.begin), Value::Zero()) {}

  /// Adds an edge of an anticlockwise polygon of `density`. Texel (i, j) spans i to i + 1 and j to j + 1.
  void addEdge(Vec2 from, Vec2 to, const Value& density) {
    const double sign = from.y() > to.y() ? 1 : -1;
    if (sign > 0) std::swap(from, to);
    const double end = std::min<double>(to.y(), rows_.end);
    double y = std::max<double>(from.y(), rows_.begin);
    if (y >= end) return;
    const double xPerRow = (to.x() - from.x()) / (to.y() - from.y());
    double x = from.x() + (y - from.y()) * xPerRow;
    for (int row = static_cast<int>(y); y < end; ++row) {
      const double nextY = std::min(end, row + 1.0);
      const double nextX = from.x() + (nextY - from.y()) * xPerRow;
      addWithinRow(&deltas_[static_cast<size_t>(row - rows_.begin) * (width_ + 2)], std::min(x, nextX),
                   std::max(x, nextX), sign * (nextY - y), density);
      x = nextX;
      y = nextY;
    }
  }

  /// Calls `store(i, j, integral)` with the integral over each texel.
  template <class Store>
  void resolveTexels(Store store) const {
    for (int j = rows_.begin; j < rows_.end; ++j) {
      Value sum = Value::Zero();
      for (int i = 0; i < width_; ++i) {
        store(i, j, sum += deltas_[static_cast<size_t>(j - rows_.begin) * (width_ + 2) + i]);
      }
    }
  }

 private:
  void addWithinRow(Value* deltas, double left, double right, double height, const Value& density) const {
    const auto addSegment = [&](double centerX, double segmentHeight) {
      centerX = std::clamp<double>(centerX, 0, width_);
      const auto column = static_cast<int>(centerX);
      const double nextWeight = segmentHeight * (centerX - column);
      // Both loads precede both stores, which lets the compiler vectorise.
      const Value current = deltas[column] + density * (segmentHeight - nextWeight);
      const Value next = deltas[column + 1] + density * nextWeight;
      deltas[column] = current;
      deltas[column + 1] = next;
    };
    double columnEnd = left < 0 ? 0 : static_cast<int>(std::min<double>(left, width_)) + 1;
    if (right <= columnEnd) {
      addSegment((left + right) / 2, height);
      return;
    }
    const double heightPerColumn = height / (right - left);
    for (; columnEnd < right && columnEnd <= width_; left = columnEnd++) {
      addSegment((left + columnEnd) / 2, (columnEnd - left) * heightPerColumn);
    }
    if (columnEnd >= right) addSegment((left + right) / 2, (right - left) * heightPerColumn);
  }

  int width_;
  Range rows_;
  LargeVector<Value> deltas_;
};

}  // namespace tarn
