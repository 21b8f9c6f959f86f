#pragma once

#include <functional>
#include <vector>

#include "core/geometry/frustum.h"

namespace tarn {

/// A quadtree of boxes on the ground plane, so that one test accepts or culls hundreds.
class Quadtree {
 public:
  Quadtree() = default;
  explicit Quadtree(std::vector<Box3> boxes);

  /// Returns the indices, in ascending order, of the boxes for which `classify` does not return `Outside`. If
  /// `classify` returns `Inside` or `Outside` for a box, it must return the same for every box contained in
  /// it.
  [[nodiscard]] std::vector<int> queryBoxes(const std::function<Overlap(const Box3&)>& classify) const;

 private:
  struct Node {
    Box3 bounds;
    int begin, end;      ///< Range in `items_`.
    int firstChild = 0;  ///< First of four children. Zero in a leaf.
  };

  std::vector<Box3> boxes_;
  std::vector<int> items_;
  std::vector<Node> nodes_;
};

}  // namespace tarn
