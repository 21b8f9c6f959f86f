#pragma once

#include "render/light/light_sampler.h"

namespace tarn {

/// Traces paths from the camera. No value is clamped, and only Russian roulette terminates a path early.
class PathIntegrator {
 public:
  /// The camera must be at or near the origin of `renderScene`.
  PathIntegrator(const Scene& scene, const RenderScene& renderScene, const EnvironmentLight& sky);

  [[nodiscard]] Rgb estimateRadiance(const Ray& cameraRay, Sampler& sampler) const;

 private:
  struct SampleState;

  void tracePath(SampleState& state) const;
  void splitInMedium(SampleState& state, const RaySegment& segment, bool samplesSun) const;
  // Each of the following returns whether the path continues.
  bool traceSegment(SampleState& state) const;
  bool scatterInMedium(SampleState& state, double distance, bool samplesSun) const;
  bool shadeSurface(SampleState& state, const SurfaceInteraction& hit) const;
  bool scatterAtSmoothWater(SampleState& state, const SurfaceInteraction& hit) const;
  bool scatterAtRoughWater(SampleState& state, const SurfaceInteraction& hit) const;
  template <class Scattering>
  bool applyBsdfSample(PathState& path, const PathVertex& vertex, const Scattering& scattering,
                       const std::optional<Vec3>& direction) const;
  template <class Scattering>
  bool scatterAtVertex(SampleState& state, const PathVertex& vertex, const Scattering& scattering) const;

  /// Returns the index of refraction of the transmitted side over that of the incident side.
  [[nodiscard]] double getRelativeIor(bool fromWater) const {
    return fromWater ? 1 / water_.ior : water_.ior;
  }

  const WaterSettings& water_;
  const RenderScene& renderScene_;
  LightSampler lightSampler_;
  bool isWaterSmooth_;
  bool isCameraInWater_;
  double domeRadius_;
  bool isLensAtWaterline_;  ///< Whether a ray origin and the camera's centre may be on opposite sides of the
                            ///< surface.
};

}  // namespace tarn
