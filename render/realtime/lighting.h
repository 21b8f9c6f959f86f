#pragma once

#include "render/light/environment_light.h"
#include "render/light/sun.h"
#include "render/medium/haze.h"
#include "render/scene/render_scene.h"

namespace tarn {

/// Total radiance, and its sunlight component, which caustics modulate.
struct LitColor {
  Rgb total = Rgb::Zero();
  Rgb sun = Rgb::Zero();
};

/// A translucent layer between a surface and the camera.
struct PremultipliedLayer {
  float alpha = 0;
  Rgb color = Rgb::Zero();  ///< Premultiplied by `alpha`.

  [[nodiscard]] LitColor compositeOver(const LitColor& background) const {
    return {color + (1 - alpha) * background.total, (1 - alpha) * background.sun};
  }
  [[nodiscard]] PremultipliedLayer compositeOver(const PremultipliedLayer& background) const {
    return {mix(alpha, 1.0F, background.alpha), color + (1 - alpha) * background.color};
  }
};

/// The sky's irradiance along each axis, blended for other normals: McTaggart, "Half-Life 2 Shading", 2004.
class AmbientCube {
 public:
  explicit AmbientCube(const EnvironmentLight& sky);

  [[nodiscard]] Rgb evaluateIrradiance(const Vec3& normal) const;
  [[nodiscard]] Rgb getMeanRadiance() const;

 private:
  Eigen::Array<float, 3, 6> faces_ = Eigen::Array<float, 3, 6>::Zero();  ///< +X, -X, +Y and so on.
};

/// A game's lighting model: Phong from the sun, hard shadows, ambient from the sky, and distance fog. It
/// ignores the water.
class GameLighting {
 public:
  GameLighting(const RenderScene& renderScene, const EnvironmentLight& sky, const AmbientCube& ambient);

  /// Returns the irradiance on a surface that faces the sun.
  [[nodiscard]] const Rgb& getSunIrradiance() const { return sunIrradiance_; }

  [[nodiscard]] bool isSunVisible(const SurfaceInteraction& hit) const;
  [[nodiscard]] LitColor shadeSurface(const SurfaceInteraction& hit, const ShadingResult& shading,
                                      const Vec3& direction) const;
  [[nodiscard]] Rgb evaluateSky(const Vec3& direction) const { return sky_.evaluate(direction).radiance; }
  /// Returns the radiance of the sun's disc at the camera, attenuated by fog.
  [[nodiscard]] Rgb evaluateSunDisc(const Vec3& direction) const;
  [[nodiscard]] PremultipliedLayer computeFog(const Ray& ray, double distance) const;

 private:
  const RenderScene& renderScene_;
  const EnvironmentLight& sky_;
  const AmbientCube& ambient_;
  Sun sun_;
  Rgb sunIrradiance_;
  std::optional<Haze> haze_;
  Rgb hazeAlbedo_ = Rgb::Zero();
};

}  // namespace tarn
