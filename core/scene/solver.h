#pragma once

#include "core/scene/ripple.h"

// The keys that select and configure a ripple solver, and the values derived from them.
namespace tarn {

/// `ripple.grid` must have been read.
void readSolver(SettingsReader& reader, RippleSettings& ripple, double stepRate);

/// Sets `c2` and `substeps`, using the fewest stable updates per step. Settings that the solver does not use
/// are ignored. Throws `InputError` if the update count exceeds the limit.
void configureSolver(RippleSettings& ripple, double stepRate);

/// Returns the fraction of the energy that one update retains.
inline double getDampingPerUpdate(const RippleSettings& ripple) {
  return ripple.substeps == 1 ? ripple.damping : 1 - (1 - ripple.damping) / ripple.substeps;
}

/// Returns the Courant limit: with a larger `c2` and no damping, the shortest waves grow.
double getMaxStableC2(Solver solver);

/// Returns whether `solver` accepts `c2` or `speed`.
bool hasConfigurableSpeed(Solver solver);

/// Returns the speed along X, in m/s, ignoring damping. The shallow-water solver gives the speed at its
/// maximum depth, and the deep-water solver 0.
double computeLongWaveSpeed(const RippleSettings& ripple, double stepRate);

}  // namespace tarn
