#pragma once

#include "core/base/grid.h"
#include "core/kernels/solver.h"

// Emulates a shader's texture sampler.
namespace tarn::diagnosis {

float fetchTexel(const Grid& grid, Boundary boundary, int i, int j);

/// Adds to each texel of `sum` `weight` times `grid`, sampled bilinearly at that texel plus `offset`.
void accumulateBilinear(const Grid& grid, Boundary boundary, const Vec2& offset, float weight, Grid& sum);

}  // namespace tarn::diagnosis
