#pragma once

#include "core/scene/scene.h"

namespace tarn {

/// The physical errors of a solver in a storage format, measured on small test scenes with the scene's
/// constants. Each is a relative error, 0 if exact, or NaN if the waves decayed before they could be
/// measured.
struct SolverAccuracy {
  double dispersion;           ///< Phase speed error of a wave 8 taps long, along an axis.
  double predictedDispersion;  ///< The same from the solver's closed form, which ignores rounding.
  double anisotropy;           ///< Relative speed excess of that wave along a diagonal.
  double predictedAnisotropy;
  double energy;              ///< Excess energy, when damping alone would leave a tenth.
  double reflection;          ///< Amplitude reflected by the scene's own boundary.
  double absorbedReflection;  ///< Amplitude reflected by an absorbing boundary.
};

SolverAccuracy measureAccuracy(const Scene& scene);

/// Returns the RMS of `heights` - `reference`, divided by the RMS of `reference`.
double computeDrift(const Grid& heights, const Grid& reference);

}  // namespace tarn
