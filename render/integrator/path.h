#pragma once

#include "render/caustics/side_caustics.h"
#include "render/integrator/sampler.h"

namespace tarn {

/// Paths carry radiance divided by ior squared, which is invariant across the water's surface.
struct PathState {
  Ray ray;
  Sampler sampler;
  bool inWater;
  Rgb throughput = Rgb::Ones();
  int bounceCount = 0;
  double pathLength = 0;
  /// The pdf with which the previous vertex sampled `ray`. Zero after the camera or smooth water, where no
  /// light is sampled.
  double previousPdf = 0;
  /// Whether the path has sampled a lobe so wide that no detail at later vertices is visible.
  bool hasNonSpecularBounce = false;
  /// Whether the previous vertex has already accounted for the sun's disc.
  bool isSunCounted = false;
  /// Whether the previous vertex has accounted for sunlight via the water's surface.
  bool hasSampledCaustics = false;
  /// Set if the last non-specular vertex accounted for sunlight via the water's sides: the sides that have
  /// reflected the path since.
  std::optional<SideCaustics::ReflectionMask> sideReflections = std::nullopt;
  bool startsOnSurface = false;  ///< The water's top surface.
};

/// A scattering vertex: on a surface or, if `hit` is null, inside the water or the haze.
struct PathVertex {
  const SurfaceInteraction* hit;
  Vec3 position;
  bool arrivedInWater;
  bool canTransmit = false;  ///< True on rough water.
  bool samplesSun = true;    ///< False if sunlight was already integrated along the incoming ray.

  [[nodiscard]] bool isDirectedIntoWater(const Vec3& direction) const {
    return canTransmit ? direction.dot(hit->normal) < 0 : arrivedInWater;
  }
  [[nodiscard]] bool isOnSurface() const { return hit != nullptr && hit->restPosition.has_value(); }
  [[nodiscard]] Ray spawnRay(const Vec3& direction) const {
    return hit != nullptr ? hit->spawnRay(direction) : Ray{position, direction};
  }
};

inline bool isBlack(const Rgb& color) { return !(color > 0).any(); }

inline ShadingGeometry getShadingGeometry(const SurfaceInteraction& hit, const Vec3& rayDirection) {
  const double side = rayDirection.dot(hit.normal) < 0 ? 1 : -1;
  return {-rayDirection, side * hit.normal, side * hit.shadingNormal};
}

}  // namespace tarn
