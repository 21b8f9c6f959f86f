#pragma once

#include <bitset>

#include "render/caustics/caustic_light.h"

namespace tarn {

/// Caustics via the vertical sides of a block of smooth water, where no wall occludes them. Sunlight enters
/// through the sides that face the sun, and the others reflect it internally. Path tracing alone would find
/// that light only as fireflies.
class SideCaustics {
 public:
  explicit SideCaustics(const RenderScene& renderScene);

  /// For X and Y: whether light has been reflected by the side that faces away from the sun.
  using ReflectionMask = std::bitset<2>;

  struct SpecularChain {
    std::optional<int> entryAxis;  ///< The side that light enters by; `nullopt` for the top.
    ReflectionMask reflections;

    bool operator==(const SpecularChain&) const = default;
  };
  /// Returns all chains that involve a side.
  [[nodiscard]] const std::vector<SpecularChain>& getChains() const { return chains_; }

  /// Returns the virtual image of `point` under `reflections`.
  [[nodiscard]] Vec3 reflectPoint(Vec3 point, ReflectionMask reflections) const;
  [[nodiscard]] static Vec3 reflectDirection(Vec3 direction, ReflectionMask reflections);
  [[nodiscard]] std::optional<CausticLight::CausticLightSample> sampleThroughSide(int axis, const Vec3& point,
                                                                                  const Vec3& toSun) const;

  /// The remainder of a ray toward the light, after the reflections.
  struct FinalSegment {
    Ray ray;
    double pathLength;
    double throughput;  ///< Zero if an instance occludes the ray.
  };
  [[nodiscard]] FinalSegment traceReflections(const Ray& ray, ReflectionMask reflections) const;

  /// For a path with `reflections`, `isChainEnd` returns whether leaving the water at `hit` completes a
  /// chain. `appendReflection` returns the mask after reflecting at `hit`, or `nullopt` if no chain continues
  /// that way.
  [[nodiscard]] bool isChainEnd(ReflectionMask reflections, const SurfaceInteraction& hit) const;
  [[nodiscard]] std::optional<ReflectionMask> appendReflection(ReflectionMask reflections,
                                                               const SurfaceInteraction& hit) const;

 private:
  /// `sign` is the sign of the side's outward normal.
  [[nodiscard]] double getPlaneCoordinate(int axis, double sign) const {
    return sign > 0 ? bounds_.max()[axis] : bounds_.min()[axis];
  }
  [[nodiscard]] std::optional<int> findSideAxis(const SurfaceInteraction& hit, double sunwardSign) const;
  [[nodiscard]] bool isExposed(int axis, double sign) const;

  const RenderScene& renderScene_;
  Box3 bounds_;  ///< Up to the water level.
  double ior_;
  Vec2 sunSigns_;
  std::vector<SpecularChain> chains_;
};

}  // namespace tarn
