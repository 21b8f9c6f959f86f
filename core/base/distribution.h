#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace tarn {

/// A discrete distribution that samples an index in proportion to its weight.
class Distribution {
 public:
  struct Sample {
    int index;
    double remainder;  ///< `u` remapped within the sampled interval: uniform and still stratified.
  };

  Distribution() = default;
  explicit Distribution(std::vector<double> weights) : cumulativeWeights_(std::move(weights)) {
    std::partial_sum(cumulativeWeights_.begin(), cumulativeWeights_.end(), cumulativeWeights_.begin());
  }

  [[nodiscard]] double getTotalWeight() const {
    return cumulativeWeights_.empty() ? 0 : cumulativeWeights_.back();
  }
  [[nodiscard]] double getProbability(int index) const {
    return (cumulativeWeights_[index] - getPrefixSum(index)) / getTotalWeight();
  }

  /// Samples an index. `u` is in [0, 1), and the total weight must be positive.
  [[nodiscard]] Sample sample(double u) const {
    constexpr double kOneMinusEpsilon = 1 - 0x1p-50;
    const double target = std::min(u, kOneMinusEpsilon) * getTotalWeight();
    const auto index =
        static_cast<int>(std::ranges::upper_bound(cumulativeWeights_, target) - cumulativeWeights_.begin());
    return {index, std::min(kOneMinusEpsilon, (target - getPrefixSum(index)) /
                                                  (cumulativeWeights_[index] - getPrefixSum(index)))};
  }

 private:
  [[nodiscard]] double getPrefixSum(int index) const {
    return index == 0 ? 0 : cumulativeWeights_[index - 1];
  }

  std::vector<double> cumulativeWeights_;
};

}  // namespace tarn
