#include "core/sim/fish/neighbours.h"

#include <numeric>

#include "core/base/parallel.h"

namespace tarn {
namespace {

constexpr int kFishPerBatch = 128;
/// Cells span one perception radius in Y and Z, but 1/`kCellsPerRadiusX` of it in X, so that spans end
/// tightly.
constexpr int kCellsPerRadiusX = 4;
constexpr double kMaxCellCoordinate = 1 << 19;  // Three coordinates of this size fit one key.
/// Keeps the run time linear when fish are forced into one position. About 40 times a typical span.
constexpr int kMaxSpanLength = 2048;

void forEachBatch(size_t count, const std::function<void(Range)>& body) {
  const int end = static_cast<int>(count);
  parallelFor((end + kFishPerBatch - 1) / kFishPerBatch,
              [&](int batch) { body({batch * kFishPerBatch, std::min(end, (batch + 1) * kFishPerBatch)}); });
}

/// Applies a stable radix sort by `cell`, which must be less than `end`.
template <class Entry>
void sortEntries(std::vector<Entry>& entries, std::vector<Entry>& scratch, int64_t end) {
  constexpr int kBits = 10;
  scratch.resize(entries.size());
  for (int shift = 0; shift < 63 && (end >> shift) > 0; shift += kBits) {
    const auto getDigit = [shift](const Entry& entry) { return (entry.cell >> shift) & ((1 << kBits) - 1); };
    std::array<int, 1 << kBits> starts{};
    for (const Entry& entry : entries) ++starts[getDigit(entry)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    for (const Entry& entry : entries) scratch[starts[getDigit(entry)]++] = entry;
    entries.swap(scratch);
  }
}

/// One group's sums, as the kernel writes them.
struct GroupSums {
  alignas(sizeof(float) * kMaxLanes) std::array<std::array<float, kMaxLanes>, 10> rows;

  VectorViews getPlanes(int first) {
    const auto getPlane = [&](int row) { return FloatView{rows[row].data(), 0, kMaxLanes, 1}; };
    return {getPlane(first), getPlane(first + 1), getPlane(first + 2)};
  }
  [[nodiscard]] Vec3 getVector(int first, int lane) const {
    return {rows[first][lane], rows[first + 1][lane], rows[first + 2][lane]};
  }
};

}  // namespace

void NeighbourSearch::sortByCell(std::vector<Fish>& school, double perceptionRadius) {
  Box3 bounds;
  for (const Fish& fish : school) bounds.extend(fish.position);
  const auto toGridUnits = [&,
                            inverseRadius = 1 / perceptionRadius](const Vec3& position) -> Eigen::Vector3f {
    return ((position - bounds.min()) * inverseRadius).cwiseMin(kMaxCellCoordinate).cast<float>();
  };
  // An empty border keeps each cell's neighbours in their own rows.
  const Eigen::Vector3f extent = toGridUnits(bounds.max());
  rowStride_ = (static_cast<int64_t>(extent.x()) + 3) * kCellsPerRadiusX;
  layerStride_ = (static_cast<int64_t>(extent.y()) + 3) * rowStride_;
  const auto getCellIndex = [&](const Eigen::Vector3f& position) {
    return (static_cast<int64_t>(position.z()) + 1) * layerStride_ +
           (static_cast<int64_t>(position.y()) + 1) * rowStride_ +
           static_cast<int64_t>(position.x() * kCellsPerRadiusX) + kCellsPerRadiusX;
  };

  entries_.resize(school.size());
  forEachBatch(school.size(), [&](Range batch) {
    for (int n = batch.begin; n < batch.end; ++n) {
      entries_[n] = {getCellIndex(toGridUnits(school[n].position)), n};
    }
  });
  sortEntries(entries_, scratchEntries_, getCellIndex(extent) + 1);

  scratchFish_.resize(school.size());
  for (int axis = 0; axis < 3; ++axis) {
    positions_[axis].resize(school.size() + kMaxLanes);
    directions_[axis].resize(school.size());
  }
  forEachBatch(school.size(), [&](Range batch) {
    for (int n = batch.begin; n < batch.end; ++n) {
      const Fish& fish = scratchFish_[n] = school[entries_[n].fishIndex];
      const Eigen::Vector3f position = toGridUnits(fish.position);
      for (int axis = 0; axis < 3; ++axis) {
        positions_[axis][n] = position[axis];
        directions_[axis][n] = static_cast<float>(fish.direction[axis]);
      }
    }
  });
  school.swap(scratchFish_);
}

void NeighbourSearch::sumBatch(const Kernels& kernels, Range batch, float spacing,
                               Neighbourhood* results) const {
  constexpr int kSpanCount = 9;
  const auto getCellOffset = [&](int span) {
    return (span / 3 - 1) * layerStride_ + (span % 3 - 1) * rowStride_;
  };
  const auto advanceCursor = [&](int& cursor, int64_t toCell) {
    while (cursor < std::ssize(entries_) && entries_[cursor].cell < toCell) ++cursor;
    return cursor;
  };
  // Both ends of each span advance monotonically.
  std::array<Range, kSpanCount> cursors{};
  for (int span = 0; span < kSpanCount; ++span) {
    const auto first = std::ranges::lower_bound(
        entries_, entries_[batch.begin].cell + getCellOffset(span) - kCellsPerRadiusX, {}, &Entry::cell);
    cursors[span].begin = cursors[span].end = static_cast<int>(first - entries_.begin());
  }

  std::array<Range, kSpanCount> spans{};
  GroupSums sums;
  FlockGroup group{.positions = {positions_[0].data(), positions_[1].data(), positions_[2].data()},
                   .directions = {directions_[0].data(), directions_[1].data(), directions_[2].data()},
                   .members = {batch.begin, batch.begin},
                   .spans = spans.data(),
                   .spanCount = kSpanCount,
                   .spacing = spacing,
                   .weights = sums.rows[0].data(),
                   .offsets = sums.getPlanes(1),
                   .directionSums = sums.getPlanes(4),
                   .separation = sums.getPlanes(7)};
  for (auto& [first, end] = group.members; first < batch.end; first = end) {
    const int64_t nextRow = (entries_[first].cell / rowStride_ + 1) * rowStride_;
    while (end < std::min(batch.end, first + kMaxLanes) && entries_[end].cell < nextRow) ++end;
    for (int span = 0; span < kSpanCount; ++span) {
      const int from =
          advanceCursor(cursors[span].begin, entries_[first].cell + getCellOffset(span) - kCellsPerRadiusX);
      const int to = advanceCursor(cursors[span].end,
                                   entries_[end - 1].cell + getCellOffset(span) + kCellsPerRadiusX + 1);
      spans[span] = {from, std::min(to, from + kMaxSpanLength)};
    }
    kernels.sumNeighbours(group);
    for (int lane = 0; lane < end - first; ++lane) {
      const double inverseWeight = 1.0 / std::max(1.0F, sums.rows[0][lane]);
      *results++ = {sums.getVector(1, lane) * inverseWeight, sums.getVector(4, lane) * inverseWeight,
                    sums.getVector(7, lane) * (1.0 / spacing)};
    }
  }
}

void NeighbourSearch::computeNeighbourhoods(const Kernels& kernels, std::vector<Fish>& school,
                                            double perceptionRadius, double spacing, const Visit& visit) {
  sortByCell(school, perceptionRadius);
  forEachBatch(school.size(), [&](Range batch) {
    std::array<Neighbourhood, kFishPerBatch> neighbourhoods;
    sumBatch(kernels, batch, static_cast<float>(spacing / perceptionRadius), neighbourhoods.data());
    const size_t count = batch.end - batch.begin;
    visit(std::span(school).subspan(batch.begin, count), std::span(neighbourhoods).first(count));
  });
}

}  // namespace tarn
