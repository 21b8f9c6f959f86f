#pragma once

#include "render/caustics/beams.h"
#include "render/caustics/coverage.h"

namespace tarn {

/// Flux relative to flat water; then that flux times the mean slope offset (x, y), and times the mean surface
/// height.
using CausticTexel = Eigen::Array4f;

/// The intersection of the beams with one horizontal plane.
class CausticSlice {
 public:
  /// `distance` is from the water level, on the beams' side. A whole number of texels spans `cascade`.
  CausticSlice(const BeamLattice& beams, const CausticCascade& cascade, double distance,
               const Vec2& minTexelSize);

  /// `position` is relative to the cascade's corner.
  [[nodiscard]] CausticTexel sample(const Vec2& position) const {
    return sampleBilinear(
        size_, position.array() * texelsPerMetre_ - 0.5, {},
        [&](int i, int j) -> CausticTexel { return texels_[static_cast<size_t>(j) * size_.x() + i]; });
  }

 private:
  /// Draws each edge once, with the density delta across it. `previousDensities` holds the densities under
  /// row j's vertices, and is updated to those under the next row's.
  void rasterizeRow(const BeamLattice& beams, int j, double distance, double fluxScale,
                    std::span<CoverageAccumulator::Value> previousDensities,
                    CoverageAccumulator& coverage) const;

  Size2 size_;
  Eigen::Array2d texelsPerMetre_;
  LargeVector<CausticTexel> texels_;
};

}  // namespace tarn
