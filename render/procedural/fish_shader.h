#pragma once

#include "core/scene/fish.h"
#include "render/scene/instance.h"

namespace tarn {

/// Shades one fish. `seed` varies the built-in fish's brightness and markings.
class FishShader : public SurfaceShader {
 public:
  FishShader(const School& school, uint64_t seed) : school_(school), seed_(seed) {}

  [[nodiscard]] ShadingResult shade(const SurfacePoint& point, bool fromFront) const override;

 private:
  [[nodiscard]] BsdfParameters shadeTrunk(double noseDistance, double height) const;
  [[nodiscard]] BsdfParameters shadeFin(double ray, double radialFraction, bool isUpper) const;
  [[nodiscard]] double evaluateMarking(double noseDistance, double height) const;

  const School& school_;
  uint64_t seed_;
};

}  // namespace tarn
