#pragma once

#include <vector>

#include "core/kernels/kernels.h"
#include "core/scene/ripple.h"

namespace tarn {

/// The standing-wave modes of one grid axis: the Hartley basis for wrapped boundaries, cosines for clamped
/// ones, and sines for zero ones.
template <class Real>
class AxisModes {
 public:
  AxisModes(int count, Boundary boundary);

  [[nodiscard]] ModeBasis<Real> getBasis() const;
  /// Returns radians per texel.
  [[nodiscard]] double getWavenumber(int mode) const;
  /// Returns the factor by which a forward and then an inverse transform scale `mode`.
  [[nodiscard]] double getGain(int mode) const;

 private:
  int count_;
  Boundary boundary_;
  std::vector<int> permutation_;
  std::vector<TwiddleFactor<Real>> roots_, chirp_, filter_, phases_;
};

/// Gravitational acceleration of deep water. Each mode gets exactly the acceleration that makes a leapfrog
/// update advance its phase at sqrt(g k), so no wavelength has a phase speed error. A convolution, as in
/// iWave, achieves that for only a few wavelengths.
template <class Real>
class DeepWater {
 public:
  DeepWater(const RippleSettings& settings, double stepRate, const StateKernels<Real>& kernels);

  /// Returns the origin of a grid with the layout of `heights`, valid until the next call.
  const Real* computeAcceleration(GridView<const Real> heights);

 private:
  void runPass(const ModePass<Real>& pass) const;

  const StateKernels<Real>& kernels_;
  AxisModes<Real> modesX_, modesY_;
  Size2 size_;
  LargeVector<Real> gains_;        ///< Transposed, in packed strips.
  LargeVector<Real> transformed_;  ///< Same layout; then reused for the acceleration.
  LargeVector<Real> scaled_;       ///< In packed strips.
};

}  // namespace tarn
