#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace tarn {

/// Partitions recurring work between threads of unequal speed, as when one runs on an efficiency core or
/// shares its core. Work stealing would also balance them, but would move data between caches.
class LoadBalancer {
 public:
  /// Resets to `count` equal partitions, unless the count is unchanged.
  void setPartitionCount(int count) {
    if (std::ssize(fractions_) != count) fractions_.assign(count, 1.0 / count);
  }

  /// Returns the total fraction of work in the partitions before `partition`.
  [[nodiscard]] double getStartFraction(int partition) const {
    return std::accumulate(fractions_.begin(), fractions_.begin() + partition, 0.0);
  }

  /// Moves a small fraction of the work from the slowest partitions to the others, given each one's
  /// `seconds`.
  void rebalance(std::span<const double> seconds) {
    const auto count = static_cast<double>(fractions_.size());
    const double mean = std::accumulate(seconds.begin(), seconds.end(), 0.0) / count;
    for (size_t n = 0; n < fractions_.size(); ++n) {
      const double speedAdvantage =
          std::clamp(1 - seconds[n] / std::max(mean, 1e-9), -0.1, 0.1);  // Limits the effect of one stall.
      fractions_[n] = std::clamp(fractions_[n] * (1 + 0.4 * speedAdvantage), 0.4 / count, 2 / count);
    }
    const double total = getStartFraction(static_cast<int>(count));
    for (double& fraction : fractions_) fraction /= total;
  }

 private:
  std::vector<double> fractions_;
};

}  // namespace tarn
