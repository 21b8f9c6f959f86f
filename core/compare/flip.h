#pragma once

#include "core/compare/frame_difference.h"

namespace tarn {

/// Computes the perceived difference between two finite images when they are alternated, from 0 to 1 per
/// pixel. `errors` must be zero-initialized. A single channel is treated as grey.
///
/// Andersson et al.: "FLIP: A Difference Evaluator for Alternating Images", 2020, and "Visualizing Errors in
/// Rendered High Dynamic Range Images", 2021.
FlipScore computeFlipErrors(const Image& reference, const Image& test, const FlipTolerance& settings,
                            Grid& errors);

/// Returns the `side` x `side` window, at any position, in which `errors` has the highest mean, and that
/// mean. The window is clipped to a smaller grid.
std::pair<TexelRect, double> findWorstWindow(const Grid& errors, int side);

}  // namespace tarn
