#pragma once

#include <optional>

#include "core/sim/archive.h"
#include "core/sim/depth_camera.h"

namespace tarn {

/// The spatially varying properties of the wave medium: obstacles, absorbing boundaries, and the bed.
template <class Real>
class RippleMedium {
 public:
  RippleMedium(const Scene& scene, const Kernels& kernels, const GridDomain& window);

  /// Moves the window by `shift` whole texels.
  void moveTo(const GridDomain& window, const Size2& shift);

  /// Sets the pointers of `job` to the applicable grids.
  void bindGrids(RippleUpdateJob<Real>& job) const;

  /// Returns the shallow-water depths, as fractions of `ripple.depth`.
  [[nodiscard]] const BasicGrid<Real>& getDepths() const { return depths_; }

  void archive(Archive& archive) { archive(openness_, depths_, retention_, westC2_, southC2_, isLossless_); }

 private:
  void sampleScene(const GridDomain& window, const TexelRect& area);
  void computeRetention();
  void computeFaceCoefficients();

  const Scene& scene_;
  const RippleSettings& settings_;
  const Kernels& kernels_;
  DepthCamera obstacleCamera_;
  DepthCamera bedCamera_;
  // Each grid is empty if the scene does not need it.
  BasicGrid<Real> openness_;  ///< 0 inside an obstacle.
  BasicGrid<Real> depths_;    ///< As a fraction of the maximum depth.
  BasicGrid<Real> retention_;
  BasicGrid<Real> westC2_;
  BasicGrid<Real> southC2_;  ///< Has one extra row, for the far boundary.
  bool isLossless_ = true;
};

/// Returns the maximum number of grids in a scene's ripple state.
int getRippleStateGridCount(const RippleSettings& settings);

}  // namespace tarn
