#pragma once

#include "core/kernels/waterfall.h"
#include "core/sim/waterfall/waterfall_mask.h"

namespace tarn {

WaterfallShading createWaterfallStyle(const Waterfall& waterfall, double time);

/// Returns the colour kernel's inputs for a point on the waterfall's mesh.
kernels::WaterfallTexel<float> computePointAttributes(const WaterfallMask& mask, const SurfacePoint& point);

/// The foam rings on the water around a waterfall's base. They thin out as more of the waterfall is masked.
class FoamRings {
 public:
  FoamRings(const WaterfallMask& mask, double time);

  /// Returns the foam coverage, from 0 to 1, at `point` relative to the waterfall's position.
  [[nodiscard]] float evaluate(const Vec2& point) const;

 private:
  const Waterfall& waterfall_;
  double phase_;  ///< Fractional part, in ring spacings.
  float pan_;
  double unmaskedFraction_ = 0;
};

}  // namespace tarn
