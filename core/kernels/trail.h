#pragma once

#include "core/kernels/patch.h"
#include "core/kernels/quantize.h"

namespace tarn::kernels {

/// Reads `kRows` rows of a scrolled target, from row `j` and column `i`.
template <class V, int kRows, bool kInterpolates>
class ScrolledRows {
 public:
  ScrolledRows(const TrailScrollJob<LaneScalar<V>>& job, int channel, int j)
      : shiftX_(job.shiftX), width_(job.previous.width), weightX_(job.weightX), weightY_(job.weightY) {
    unrollLoop<kRows + 1>([&](int n) {
      const int row = j + n + job.shiftY;
      rows_[n].texels = row >= 0 && row < job.previous.height
                            ? getRow(job.previous, channel * job.previous.height + row)
                            : job.zeroRow;
    });
  }

  [[nodiscard]] FixedArray<V, kRows> at(int i) const {
    FixedArray<V, kRows> values;
    const int left = clampColumn(i + shiftX_);
    if constexpr (kInterpolates) {
      const int right = clampColumn(i + shiftX_ + 1);
      FixedArray<V, kRows + 1> rowValues;
      unrollLoop<kRows + 1>([&](int n) {
        rowValues[n] =
            lerpLanes(loadLanes<V>(rows_[n].texels + left), loadLanes<V>(rows_[n].texels + right), weightX_);
      });
      unrollLoop<kRows>([&](int n) { values[n] = lerpLanes(rowValues[n], rowValues[n + 1], weightY_); });
    } else {
      unrollLoop<kRows>([&](int n) { values[n] = loadLanes<V>(rows_[n].texels + left); });
    }
    return values;
  }

 private:
  struct Row {
    const LaneScalar<V>* texels;
  };

  /// Clamps column `i` to the vector of zeros beyond each end of a row, which represents all columns farther
  /// out.
  [[nodiscard]] int clampColumn(int i) const {
    if (i < -kMaxLanes) return -kMaxLanes;
    return i < width_ ? i : width_;
  }

  FixedArray<Row, kRows + 1> rows_;
  int shiftX_, width_;
  V weightX_, weightY_;
};

template <class V, int kRows, bool kInterpolates>
[[gnu::flatten]] void fadeScalarRows(const TrailScrollJob<LaneScalar<V>> job, int j) {
  const ScrolledRows<V, kRows, kInterpolates> previous(job, 0, j);
  for (int i = 0; i < job.next.width; i += kLaneCount<V>) {
    const FixedArray<V, kRows> values = previous.at(i);
    unrollLoop<kRows>(
        [&](int n) { storeLanes(getRow(job.next, j + n) + i, maxExact(V(0.0F), values[n] - V(job.fade))); });
  }
}

/// Shortens each vector by the fade.
template <class V, int kRows, bool kInterpolates>
[[gnu::flatten]] void fadeVectorRows(const TrailScrollJob<LaneScalar<V>> job, int j) {
  const ScrolledRows<V, kRows, kInterpolates> previousX(job, 0, j);
  const ScrolledRows<V, kRows, kInterpolates> previousY(job, 1, j);
  const V fade(job.fade);
  for (int i = 0; i < job.next.width; i += kLaneCount<V>) {
    const FixedArray<V, kRows> x = previousX.at(i);
    const FixedArray<V, kRows> y = previousY.at(i);
    unrollLoop<kRows>([&](int n) {
      const V lengthSquared = x[n] * x[n] + y[n] * y[n];
      const V length = isAnyLaneSet(lengthSquared > V(0.0F)) ? sqrtExact(lengthSquared)
                                                             : lengthSquared;  // Most texels are zero.
      const auto exceedsFade = length > fade;
      const V scale = isAnyLaneSet(exceedsFade) ? divideExact(length - fade, length) : length;
      storeLanes(getRow(job.next, j + n) + i, selectLanes(exceedsFade, x[n] * scale, V(0.0F)));
      storeLanes(getRow(job.next, job.next.height + j + n) + i,
                 selectLanes(exceedsFade, y[n] * scale, V(0.0F)));
    });
  }
}

template <class V, int kRows>
void fadeRows(const TrailScrollJob<LaneScalar<V>>& job, int j) {
  const bool needsInterpolation = job.weightX != 0 || job.weightY != 0;
  if (job.channelCount == 1) {
    return needsInterpolation ? fadeScalarRows<V, kRows, true>(job, j)
                              : fadeScalarRows<V, kRows, false>(job, j);
  }
  return needsInterpolation ? fadeVectorRows<V, kRows, true>(job, j)
                            : fadeVectorRows<V, kRows, false>(job, j);
}

template <class V>
void scrollTrail(const TrailScrollJob<LaneScalar<V>>& job, Range rows) {
  int j = rows.begin;
  for (; j + kRowsPerBlock <= rows.end; j += kRowsPerBlock) fadeRows<V, kRowsPerBlock>(job, j);
  for (; j < rows.end; ++j) fadeRows<V, 1>(job, j);
}

template <class V>
void addStamps(const PatchRows<LaneScalar<V>>& patch) {
  combinePatch<V>(patch, [](V faded, V stamped) { return minExact(V(1.0F), faded + stamped); });
}

template <class V>
void quantizeRows(GridView<LaneScalar<V>> view, Range rows, TexelFormat format) {
  dispatchQuantizer<V>(format, [&](auto quantize) {
    for (int j = rows.begin; j < rows.end; ++j) {
      LaneScalar<V>* row = getRow(view, j);
      for (int i = 0; i < view.width; i += kLaneCount<V>) {
        storeLanes(row + i, quantize(loadLanes<V>(row + i)));
      }
    }
  });
}

}  // namespace tarn::kernels
