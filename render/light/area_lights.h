#pragma once

#include "render/scene/render_scene.h"

namespace tarn {

/// The emissive actors, which emit from both sides of their surface. Emissive generated geometry is reached
/// only by BSDF sampling.
class AreaLights {
 public:
  struct Sample {
    Vec3 direction;
    double distance;
    Rgb radiance;
    double pdf;  ///< Per steradian.
  };

  explicit AreaLights(const RenderScene& renderScene);

  [[nodiscard]] bool empty() const { return lights_.empty(); }
  /// Samples a light by power, and a point on it by area.
  [[nodiscard]] Sample sample(const Vec3& referencePoint, const Vec2& u) const;
  /// Returns the pdf with which `sample` would have chosen `hit` on a light, reached along `direction`.
  [[nodiscard]] double evaluatePdf(const SurfaceInteraction& hit, const Vec3& direction) const;

 private:
  [[nodiscard]] double evaluatePdf(const Instance& light, const Vec3& localNormal, const Vec3& direction,
                                   double distance) const;

  std::vector<const Instance*> lights_;
  Distribution powers_;
};

}  // namespace tarn
