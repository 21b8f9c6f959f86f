#pragma once

#include "core/scene/scene.h"

// The scenes that `tarn bench` runs.
namespace tarn {

/// Returns a square pond with drops. Its texels are 10 cm at any `gridSize`, so that every solver takes one
/// update per step.
Scene createDefaultBenchScene(int gridSize, const std::vector<std::string>& overrides);

/// Returns `scene` with `gridSize` ripple texels along the longer side. Call `createSolverVariant` afterwards
/// to retune the solver.
Scene resizeRippleGrid(Scene scene, int gridSize);

/// Throws `InputError` if `solver` would need too many updates per step.
Scene createSolverVariant(Scene scene, Solver solver, Storage storage);

}  // namespace tarn
