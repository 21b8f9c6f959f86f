#pragma once

#include "core/kernels/fourier.h"

// Transforms a grid's columns to standing-wave modes and back. The transform is linear and real, so two
// columns `kMaxLanes` apart share one FFT, as its real and imaginary parts.
namespace tarn::kernels {

template <class V>
class ColumnPair {
  using Real = LaneScalar<V>;

 public:
  ColumnPair(const ModePass<Real>& job, int column, void* memory)
      : job_(job),
        column_(column),
        count_(job.source.height),
        workspace_{static_cast<Complex<V>*>(memory),
                   static_cast<Complex<V>*>(memory) + getPaddedWidth(job.basis.plan.paddedCount)} {}

  /// Loads the columns in the transform's input order, or with `kAsModes` in their stored order.
  template <bool kAsModes>
  void loadColumns() {
    const auto isInGrid = [&](int column) {
      return getLaneIndices<V>() + V(static_cast<Real>(column)) < V(static_cast<Real>(job_.source.width));
    };
    const auto hasRe = isInGrid(column_);
    const auto hasIm = isInGrid(column_ + kMaxLanes);
    for (int j = 0; j < count_; ++j) {
      const Real* row = getStripTexel(job_.source, column_, j);
      const Complex<V> value{selectLanes(hasRe, loadLanes<V>(row), V(0.0F)),
                             selectLanes(hasIm, loadLanes<V>(row + kMaxLanes), V(0.0F))};
      workspace_.values[kAsModes ? j : job_.basis.permutation[j]] = kAsModes ? value : applySign(j, value);
    }
  }

  /// Mode k of a real sequence with transform X is the real part of 2 phase[k] X[k].
  void transformForward() {
    runFft(workspace_, job_.basis.plan);
    combineMirroredBins([&](int k, int /*opposite*/) { return job_.basis.phases[k]; });
  }

  /// Applies the transpose of `transformForward`, which is its inverse up to each mode's scale.
  void transformInverse() {
    combineMirroredBins([&](int /*k*/, int opposite) { return job_.basis.phases[opposite]; });
    runFft(workspace_, job_.basis.plan);
  }

  void applyGains() {
    for (int k = 0; k < count_; ++k) {
      const Real* gains = getStripTexel(job_.gains, column_, k);
      workspace_.values[k] = {workspace_.values[k].re * loadLanes<V>(gains),
                              workspace_.values[k].im * loadLanes<V>(gains + kMaxLanes)};
    }
  }

  /// Returns texel `j`, undoing the permutation of `loadColumns`.
  [[nodiscard]] Complex<V> getTexel(int j) const {
    return applySign(j, workspace_.values[job_.basis.permutation[j]]);
  }
  [[nodiscard]] Complex<V> getMode(int k) const { return workspace_.values[k]; }

  /// Stores `getValue(j)` in row j of the columns.
  template <class Value>
  void storeColumns(Value getValue) const {
    for (int j = 0; j < count_; ++j) {
      const auto [re, im] = getValue(j);
      storeLanes(getStripTexel(job_.target, column_, j), re);
      storeLanes(getStripTexel(job_.target, column_, j) + kMaxLanes, im);
    }
  }

  template <class Value>
  void storeTransposed(Value getValue) const {
    for (int first = 0; first < count_; first += kLaneCount<V>) {
      const auto storeComponent = [&](V Complex<V>::* component, int row) {
        FixedArray<V, kLaneCount<V>> block;
        unrollLoop<kLaneCount<V>>(
            [&](int n) { block[n] = getValue(first + n < count_ ? first + n : 0).*component; });
        block = transposeLanes(block);
        unrollLoop<kLaneCount<V>>([&](int n) {
          if (row + n < job_.target.height) storeLanes(getStripTexel(job_.target, first, row + n), block[n]);
        });
      };
      storeComponent(&Complex<V>::re, column_);
      storeComponent(&Complex<V>::im, column_ + kMaxLanes);
    }
  }

 private:
  [[nodiscard]] Complex<V> applySign(int j, const Complex<V>& value) const {
    return job_.basis.hasAlternatingSigns && j % 2 == 1
               ? Complex<V>{negateLanes(value.re), negateLanes(value.im)}
               : value;
  }

  template <class Phase>
  void combineMirroredBins(Phase getOppositePhase) {
    for (int k = 0; 2 * k <= count_; ++k) {
      const int opposite = k == 0 ? 0 : count_ - k;
      const Complex<V> binValue = workspace_.values[k];
      const Complex<V> oppositeValue = workspace_.values[opposite];
      const auto combineBins = [&](int bin, int oppositeBin, const Complex<V>& a, const Complex<V>& b) {
        const TwiddleFactor<Real> phase = getOppositePhase(bin, oppositeBin);
        workspace_.values[bin] = a * job_.basis.phases[bin] + b * TwiddleFactor<Real>{phase.re, -phase.im};
      };
      combineBins(k, opposite, binValue, oppositeValue);
      combineBins(opposite, k, oppositeValue, binValue);
    }
  }

  const ModePass<Real> job_;
  int column_;
  int count_;
  FftWorkspace<V> workspace_;
};

/// `strips` is in units of `kStripWidth` columns. `memory` holds `4 * kMaxLanes *
/// getPaddedWidth(plan.paddedCount)` scalars.
template <class V>
[[gnu::flatten]] void runModePass(const ModePass<LaneScalar<V>>& job, Range strips, void* memory) {
  for (int strip = strips.begin; strip < strips.end; ++strip) {
    for (int lane = 0; lane < kMaxLanes; lane += kLaneCount<V>) {
      ColumnPair<V> columns(job, strip * kStripWidth + lane, memory);
      if (job.stage == ModeStage::Inverse) {
        columns.template loadColumns<true>();
      } else {
        columns.template loadColumns<false>();
        columns.transformForward();
      }
      if (job.stage == ModeStage::Forward) {
        columns.storeTransposed([&](int k) { return columns.getMode(k); });
        continue;
      }
      if (job.stage == ModeStage::Filter) columns.applyGains();
      columns.transformInverse();
      if (job.stage == ModeStage::Filter) {
        columns.storeTransposed([&](int j) { return columns.getTexel(j); });
      } else {
        columns.storeColumns([&](int j) { return columns.getTexel(j); });
      }
    }
  }
}

}  // namespace tarn::kernels
