#pragma once

#include <cstddef>

namespace tarn {

/// Floats in the widest vector of any instruction set.
constexpr int kMaxLanes = 16;

/// The number of ghost columns beyond each end of a row, which store the boundary condition.
constexpr int kMaxStencilRadius = kMaxLanes / 2;

static constexpr int getPaddedWidth(int width) { return (width + kMaxLanes - 1) / kMaxLanes * kMaxLanes; }

/// A non-owning view of a grid, for kernels. Rows are aligned and padded to whole vectors, so that no kernel
/// has a tail loop, and one extra vector separates them. Padding values are unspecified.
template <class Texel>
struct GridView {
  Texel* origin;
  ptrdiff_t stride;
  int width;
  int height;
};

using FloatView = GridView<float>;
using ConstFloatView = GridView<const float>;

struct VectorViews {
  FloatView x, y, z;
};

/// Indices from `begin` up to but not including `end`.
struct Range {
  int begin;
  int end;
};

}  // namespace tarn
