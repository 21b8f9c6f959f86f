#include "core/geometry/quadtree.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace tarn {

Quadtree::Quadtree(std::vector<Box3> boxes) : boxes_(std::move(boxes)), items_(boxes_.size()) {
  constexpr int kMaxLeafSize = 8;
  std::ranges::iota(items_, 0);
  // Median splits bound the depth for any distribution of boxes.
  const auto splitAtMedian = [&](int begin, int end, int axis) {
    const int middle = std::midpoint(begin, end);
    std::ranges::nth_element(items_.begin() + begin, items_.begin() + middle, items_.begin() + end, {},
                             [&](int item) { return boxes_[item].center()[axis]; });
    return middle;
  };
  nodes_.push_back({{}, 0, static_cast<int>(items_.size())});
  for (size_t n = 0; n < nodes_.size(); ++n) {
    const int begin = nodes_[n].begin;
    const int end = nodes_[n].end;
    for (int index = begin; index < end; ++index) nodes_[n].bounds.extend(boxes_[items_[index]]);
    if (end - begin <= kMaxLeafSize) continue;
    const int middle = splitAtMedian(begin, end, 0);
    const std::array splits{begin, splitAtMedian(begin, middle, 1), middle, splitAtMedian(middle, end, 1),
                            end};
    nodes_[n].firstChild = static_cast<int>(nodes_.size());
    for (int child = 0; child < 4; ++child) nodes_.push_back({{}, splits[child], splits[child + 1]});
  }
}

std::vector<int> Quadtree::queryBoxes(const std::function<Overlap(const Box3&)>& classify) const {
  std::vector<int> selected;
  for (std::vector<int> stack(items_.empty() ? 0 : 1); !stack.empty();) {
    const Node& node = nodes_[stack.back()];
    stack.pop_back();
    const Overlap overlap = classify(node.bounds);
    if (overlap == Overlap::Outside) continue;
    if (overlap == Overlap::Partial && node.firstChild != 0) {
      for (int child = 0; child < 4; ++child) stack.push_back(node.firstChild + child);
      continue;
    }
    std::ranges::copy_if(
        std::span(items_).subspan(node.begin, node.end - node.begin), std::back_inserter(selected),
        [&](int item) { return overlap == Overlap::Inside || classify(boxes_[item]) != Overlap::Outside; });
  }
  std::ranges::sort(selected);
  return selected;
}

}  // namespace tarn
