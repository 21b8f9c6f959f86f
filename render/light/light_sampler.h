#pragma once

#include "render/caustics/caustic_light.h"
#include "render/integrator/path.h"
#include "render/light/area_lights.h"
#include "render/light/environment_light.h"
#include "render/light/glint_filter.h"
#include "render/light/sun.h"
#include "render/medium/haze.h"

namespace tarn {

/// Computes each light's contribution to a path, from light sampling or from a scattered ray that hits it.
/// The two are combined by multiple importance sampling. Results are per unit of the path's throughput.
class LightSampler {
 public:
  LightSampler(const RenderScene& renderScene, const EnvironmentLight& sky);

  /// Requires haze if `path` is in air.
  [[nodiscard]] const Medium& getMedium(const PathState& path) const {
    return path.inWater || !haze_ ? water_ : haze_->getMedium();
  }
  /// Returns the segment of `path.ray` within `distance` that is in water or haze.
  [[nodiscard]] RaySegment getMediumSegment(const PathState& path, double distance) const {
    if (path.inWater) return {0, distance};
    return haze_ ? haze_->clipRay(path.ray, distance) : RaySegment{0, 0};
  }
  [[nodiscard]] const std::optional<Haze>& getHaze() const { return haze_; }
  [[nodiscard]] bool hasCausticLight(bool inWater) const { return getCausticLight(inWater).has_value(); }

  /// Returns `nullopt` unless sunlight has a specular chain via the water's sides.
  [[nodiscard]] const std::optional<SideCaustics>& getSideCaustics() const { return sideCaustics_; }

  /// Returns a lobe about the sun's apparent direction, if the sun emits and `path` has few enough bounces to
  /// be guided.
  [[nodiscard]] std::optional<HgLobe> getMediumSunGuide(const PathState& path) const;
  /// Returns the guide for a surface vertex, where one helps: under water that scatters, or that hides a sky
  /// image's aureole.
  [[nodiscard]] std::optional<HgLobe> getSurfaceSunGuide(const PathState& path) const;
  /// Returns the expected contribution of `path` relative to a typical path. Without it, Russian roulette
  /// would undo the guiding.
  [[nodiscard]] float estimateImportance(const PathState& path) const;

  /// Samples every type of light at `vertex`.
  template <class Scattering>
  Rgb sampleDirectLighting(const PathVertex& vertex, const Scattering& scattering, PathState& path) const;

  /// Samples single-scattered sunlight along `segment` of `path.ray`: god rays and shafts.
  Rgb sampleSunInScattering(const RaySegment& segment, PathState& path) const;
  [[nodiscard]] bool hasSunInScattering(const PathState& path) const;

  /// Returns the radiance along a ray that escapes the scene.
  [[nodiscard]] Rgb evaluateInfiniteLights(const PathState& path) const;
  [[nodiscard]] Rgb evaluateSky(const Vec3& direction) const { return sky_.evaluate(direction).radiance; }
  [[nodiscard]] Rgb evaluateEmission(const SurfaceInteraction& hit, const Rgb& emitted,
                                     const PathState& path) const;
  /// Returns the sun's radiance along `airDirection` from `hit` on smooth water, assuming no occlusion.
  [[nodiscard]] Rgb evaluateSunGlint(const SurfaceInteraction& hit, const Vec3& airDirection,
                                     const PathState& path) const;
  /// Returns the minimum roughness at which `hit` reflects the sun without fireflies, or 0 in unbiased mode.
  [[nodiscard]] double computeMinRoughness(const SurfaceInteraction& hit, const PathState& path) const;

 private:
  template <class Scattering>
  Rgb sampleInfiniteLights(const PathVertex& vertex, const Scattering& scattering, Vec2 u) const;
  template <class Scattering>
  Rgb sampleAreaLights(const PathVertex& vertex, const Scattering& scattering, const Vec2& u) const;
  template <class Scattering>
  Rgb sampleCausticLight(const PathVertex& vertex, const Scattering& scattering, PathState& path) const;
  template <class Scattering>
  Rgb evaluateSpecularChain(const SideCaustics::SpecularChain& chain, const PathVertex& vertex,
                            const Scattering& scattering, const CausticLight::SunDirectionSample& sunSample,
                            bool usesPattern) const;
  /// Samples the sun without beams, by tracing one exact refraction.
  template <class Scattering>
  Rgb sampleRefractedSun(const PathVertex& vertex, const Scattering& scattering, const Vec2& u) const;

  [[nodiscard]] const std::optional<CausticLight>& getCausticLight(bool inWater) const {
    return inWater ? causticsBelow_ : causticsAbove_;
  }
  CausticLight::SunDirectionSample sampleSunDirection(const CausticLight& causticLight,
                                                      Sampler& sampler) const;
  /// Returns the beam's irradiance at `point`, attenuated by the water or haze between it and the surface.
  [[nodiscard]] Rgb computeCausticIrradiance(const CausticLight::CausticLightSample& lightSample,
                                             const Vec3& point, bool inWater) const;
  /// Returns the transmittance to the origin of `ray`, which points back along the beam, including occlusion
  /// by instances and the haze above.
  [[nodiscard]] Rgb computeCausticVisibility(const Ray& ray, double distance, const Vec3& toSun) const;
  [[nodiscard]] Rgb computeHazeTransmittance(const Ray& ray,
                                             double distance = RenderScene::kInfiniteDistance) const;
  [[nodiscard]] float getIorSquared(bool inWater) const {
    return inWater ? static_cast<float>(square(ior_)) : 1;
  }

  const RenderScene& renderScene_;
  const EnvironmentLight& sky_;
  Sun sun_;
  AreaLights areaLights_;
  double ior_;
  Medium water_;
  std::optional<Haze> haze_;
  double sunProbability_;  ///< Among infinite lights; otherwise the sky is sampled.
  std::optional<CausticLight> causticsBelow_, causticsAbove_;
  std::optional<SideCaustics> sideCaustics_;
  std::optional<HgLobe> underwaterSunGuide_;
  std::optional<GlintFilter> glintFilter_;
  std::optional<RefractedSunSampler> refractedSunSampler_;
};

}  // namespace tarn
