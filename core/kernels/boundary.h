#pragma once

#include "core/base/grid_view.h"
#include "core/kernels/solver.h"

namespace tarn::kernels {

/// Writes `radius` ghost columns beyond each end of `rows`, so that a stencil can read them without a bounds
/// check.
template <class Real>
static void fillBoundaryColumns(GridView<Real> view, Range rows, Boundary boundary, int radius) {
  for (int n = 0; n < radius; ++n) {
    // Filling outward lets a `radius` longer than the row wrap more than once.
    const int leftSource = boundary == Boundary::Wrap ? view.width - 1 - n : 0;
    const int rightSource = boundary == Boundary::Wrap ? n : view.width - 1;
    for (int j = rows.begin; j < rows.end; ++j) {
      Real* row = view.origin + j * view.stride;
      row[-1 - n] = boundary == Boundary::Zero ? 0 : row[leftSource];
      row[view.width + n] = boundary == Boundary::Zero ? 0 : row[rightSource];
    }
  }
}

/// Returns row `j`, applying `boundary` if `j` is out of range.
template <class Real>
static const Real* getRowOrBoundary(const GridView<const Real>& view, int j, Boundary boundary,
                                    const Real* zeroRow) {
  if (j < 0 || j >= view.height) {
    if (boundary == Boundary::Zero) return zeroRow;
    const int nearest = j < 0 ? 0 : view.height - 1;
    j = boundary == Boundary::Clamp ? nearest : (j % view.height + view.height) % view.height;
  }
  return view.origin + j * view.stride;
}

}  // namespace tarn::kernels
