#include "core/sim/temporal_block_scheduler.h"

#include <atomic>
#include <chrono>
#include <vector>

#include "core/base/load_balancer.h"
#include "core/base/parallel.h"
#include "core/kernels/state_jobs.h"

// Time skewing (Wonnacott, 2000). A wavefront moves down the grid, and each update lags the previous one by
// `stencilRadius` rows, so rows take many updates while they are in cache. Each thread has a band, which must
// narrow by `stencilRadius` per update. That leaves a wedge between adjacent bands, which is computed by the
// last of the two threads to reach it.
namespace tarn {
namespace {

using Update = std::function<void(int, Range)>;

int getBandCount(const TemporalBlockScheduler& scheduler) {
  const double work =
      static_cast<double>(scheduler.size.prod()) * std::min(scheduler.updateCount, kMaxBatchSteps);
  return std::min(computeBandCount(work), std::max(1, scheduler.size.y() / (2 * scheduler.stencilRadius)));
}

/// Applies updates `firstUpdate` to `firstUpdate + depth` to the whole grid.
class SkewedBlock {
 public:
  SkewedBlock(const TemporalBlockScheduler& scheduler, int firstUpdate, int depth, const Update& update)
      : scheduler_(scheduler),
        firstUpdate_(firstUpdate),
        depth_(depth),
        bandCount_(getBandCount(scheduler)),
        update_(update),
        arrivalCounts_(hasWedge(1) ? bandCount_ : 0) {}

  void run() {
    if (bandCount_ == 1) {
      parallelForBands(1, [this](int band) { runBand(band); });
      return;
    }
    thread_local LoadBalancer loadBalancer;  // Affects which thread computes a row, never its values.
    loadBalancer.setPartitionCount(bandCount_);
    const int minBandHeight = 2 * depth_ * scheduler_.stencilRadius;
    for (int band = 1; band < bandCount_; ++band) {
      bandStarts_.push_back(band * minBandHeight +
                            static_cast<int>(loadBalancer.getStartFraction(band) *
                                             (scheduler_.size.y() - bandCount_ * minBandHeight)));
    }
    std::vector<double> seconds(bandCount_);
    parallelForBands(bandCount_, [&](int band) {
      // Timed per band, not from the common start: otherwise a thread that woke late would get fewer rows,
      // idle more, and wake later still.
      const auto start = std::chrono::steady_clock::now();
      runBand(band);
      seconds[band] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    });
    loadBalancer.setPartitionCount(bandCount_);  // While waiting, this thread may have run another scheduler.
    loadBalancer.rebalance(seconds);
  }

 private:
  /// Returns whether a wedge lies at the start of `band`, which may be one past the last band.
  [[nodiscard]] bool hasWedge(int band) const {
    return depth_ > 1 && (scheduler_.isPeriodic || (band > 0 && band < bandCount_));
  }

  [[nodiscard]] int getBandStart(int band) const {
    if (band == 0) return 0;
    return band == bandCount_ ? scheduler_.size.y() : bandStarts_[band - 1];
  }

  void runBand(int band) {
    constexpr int kBytesPerCall = 28 << 10;  // Amortizes the call overhead, and fits in the L1 cache.
    const int groupHeight = kRowsPerBlock * scheduler_.stencilRadius;
    const Range bandRows{getBandStart(band), getBandStart(band + 1)};
    const int stride = depth_ == 1 ? bandRows.end - bandRows.begin
                                   : std::max(1, kBytesPerCall / (getPaddedWidth(scheduler_.size.x()) *
                                                                  groupHeight * scheduler_.bytesPerTexel)) *
                                         groupHeight;
    const int topInset = hasWedge(band) ? scheduler_.stencilRadius : 0;
    const int bottomInset = hasWedge(band + 1) ? scheduler_.stencilRadius : 0;
    const int length =
        bandRows.end - bandRows.begin + (depth_ - 1) * (scheduler_.stencilRadius - bottomInset);

    bool hasPassedStartWedge = !hasWedge(band);
    for (int rowOffset = 0; rowOffset < length; rowOffset += stride) {
      for (int n = 0; n < depth_; ++n) {
        const int wavefront = bandRows.begin + rowOffset - n * scheduler_.stencilRadius;
        const Range rows{std::max(wavefront, bandRows.begin + n * topInset),
                         std::min(wavefront + stride, bandRows.end - n * bottomInset)};
        if (rows.begin < rows.end) update_(firstUpdate_ + n, rows);
      }
      if (!hasPassedStartWedge &&
          rowOffset + stride >= std::min(length, 2 * depth_ * scheduler_.stencilRadius)) {
        hasPassedStartWedge = true;
        arriveAtWedge(band);
      }
    }
    if (hasWedge(band + 1)) arriveAtWedge((band + 1) % bandCount_);
  }

  void arriveAtWedge(int band) {
    if (arrivalCounts_[band]++ == 0) return;
    const int boundaryRow = getBandStart(band);
    for (int n = 1; n < depth_; ++n) {
      const int halfHeight = n * scheduler_.stencilRadius;
      if (band == 0) update_(firstUpdate_ + n, {scheduler_.size.y() - halfHeight, scheduler_.size.y()});
      update_(firstUpdate_ + n, {std::max(0, boundaryRow - halfHeight), boundaryRow + halfHeight});
    }
  }

  const TemporalBlockScheduler& scheduler_;
  int firstUpdate_;
  int depth_;
  int bandCount_;
  const Update& update_;
  std::vector<int> bandStarts_;  ///< First row of every band but the first.
  std::vector<std::atomic<int>> arrivalCounts_;
};

}  // namespace

int TemporalBlockScheduler::getBlockDepth() const {
  constexpr int kCacheBytes = 1 << 20;  // Per-core private cache.
  constexpr int kMinDepth = 8;          // Even from last-level cache, faster than more memory traffic.
  const int cacheDepth =
      std::max(kMinDepth, kCacheBytes / (size.x() * bytesPerTexel * stencilRadius) - kRowsPerBlock);
  const int bandCount = getBandCount(*this);
  const int wedgeDepth =
      bandCount > 1 || isPeriodic ? size.y() / (2 * stencilRadius * bandCount) : updateCount;
  const int maxDepth = std::max(1, std::min({cacheDepth, wedgeDepth, kMaxBatchSteps}));
  const int blockCount = (updateCount + maxDepth - 1) / maxDepth;
  return (updateCount + blockCount - 1) / blockCount;
}

void TemporalBlockScheduler::run(const Update& update) const {
  const int maxDepth = updateCount == 1 ? 1 : getBlockDepth();
  for (int firstUpdate = 0; firstUpdate < updateCount; firstUpdate += maxDepth) {
    SkewedBlock(*this, firstUpdate, std::min(maxDepth, updateCount - firstUpdate), update).run();
  }
}

}  // namespace tarn
