#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/kernels/kernels.h"
#include "core/sim/fish/fish.h"

namespace tarn {

/// Sums over the neighbours within a fish's perception radius. With d the offset to a neighbour, in
/// perception radii, both means weight it by 1 - d², and include the fish itself.
struct Neighbourhood {
  Vec3 meanOffset;
  Vec3 meanDirection;
  Vec3 separation;  ///< The sum of x (1 - x²) / (x² + 1/16), over offsets x under one, in units of spacing.
};

/// Finds neighbours in time and memory proportional to the fish count, regardless of their extent. Fish are
/// sorted by cell, so that all candidates of a contiguous range of fish lie in nine contiguous ranges.
class NeighbourSearch {
 public:
  using Visit = std::function<void(std::span<Fish>, std::span<const Neighbourhood>)>;

  /// Reorders `school`, and passes batches to `visit` in parallel. `visit` may move the fish.
  void computeNeighbourhoods(const Kernels& kernels, std::vector<Fish>& school, double perceptionRadius,
                             double spacing, const Visit& visit);

 private:
  struct Entry {
    int64_t cell;
    int fishIndex;
  };

  void sortByCell(std::vector<Fish>& school, double perceptionRadius);
  void sumBatch(const Kernels& kernels, Range batch, float spacing, Neighbourhood* results) const;

  int64_t rowStride_ = 0;
  int64_t layerStride_ = 0;
  std::vector<Entry> entries_, scratchEntries_;
  std::vector<Fish> scratchFish_;
  std::array<std::vector<float>, 3> positions_, directions_;
};

}  // namespace tarn
