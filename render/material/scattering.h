#pragma once

#include <optional>

#include "core/scene/material.h"
#include "render/material/ggx.h"

// BSDFs and phase functions. Each is constructed for one incident ray, and all have the same two functions:
// `sample` samples the next direction, and `evaluate` returns the value and pdf of a direction.
namespace tarn {

struct BsdfEval {
  Rgb value = Rgb::Zero();  ///< Includes the cosine factor.
  double pdf = 0;           ///< Of `sample`, per steradian.
};

/// A surface's normals, flipped to the side that the path arrived from.
struct ShadingGeometry {
  Vec3 wo;  ///< Points back along the path.
  Vec3 normal;
  Vec3 shadingNormal;
};

/// A material's parameters at one point, after texture lookups.
struct BsdfParameters {
  MaterialType type;
  Rgb color;
  double roughness;
  double coatF0 = 0.04;     ///< The reflectance of plastic at normal incidence.
  double translucency = 0;  ///< The transmitted fraction of diffuse light, as in a leaf.
};

/// The Henyey-Greenstein distribution of directions about `axis`.
struct HgLobe {
  Vec3 axis;
  double anisotropy;

  [[nodiscard]] Vec3 sample(const Vec2& u) const;
  [[nodiscard]] double evaluatePdf(const Vec3& direction) const;
};

/// A path that scatters toward the sun next samples a medium's forward peak or the sky's aureole, and would
/// be a firefly if that had a low pdf. So directions may be drawn from a `sunGuide` lobe with this
/// probability: Buras and Mayer, 2011.
constexpr double kSunGuideProbability = 0.35;

class OpaqueBsdf {
 public:
  OpaqueBsdf(const ShadingGeometry& geometry, const BsdfParameters& parameters,
             std::optional<HgLobe> sunGuide = std::nullopt);

  [[nodiscard]] std::optional<Vec3> sample(Vec2 u) const;
  [[nodiscard]] BsdfEval evaluate(const Vec3& direction) const;

 private:
  [[nodiscard]] BsdfEval evaluateUnguided(const Vec3& direction) const;

  BsdfParameters parameters_;
  Vec3 normal_;
  Basis basis_;
  Vec3 wo_;
  Ggx ggx_;
  double glossyProbability_;
  std::optional<HgLobe> sunGuide_;
};

/// Omits the factor of ior squared, which the integrator applies once per path.
class RoughDielectricBsdf {
 public:
  /// `ior` is the relative index of refraction: transmitted side over incident side. With `samplesBothLobes`,
  /// pdfs assume that `sampleLobe` is called once for each lobe.
  RoughDielectricBsdf(const ShadingGeometry& geometry, double ior, double roughness,
                      bool samplesBothLobes = false);

  [[nodiscard]] std::optional<Vec3> sample(Vec2 u) const;
  [[nodiscard]] std::optional<Vec3> sampleLobe(bool isReflection, const Vec2& u) const;
  [[nodiscard]] BsdfEval evaluate(const Vec3& direction) const;

 private:
  Vec3 normal_;
  Basis basis_;
  Vec3 wo_;
  Ggx ggx_;
  double ior_;
  double reflectionProbability_;
  double refractionProbability_;
};

class HgPhaseFunction {
 public:
  HgPhaseFunction(const Vec3& rayDirection, double anisotropy, std::optional<HgLobe> sunGuide = std::nullopt)
      : lobe_{rayDirection, anisotropy}, sunGuide_(std::move(sunGuide)) {}

  [[nodiscard]] std::optional<Vec3> sample(Vec2 u) const;
  [[nodiscard]] BsdfEval evaluate(const Vec3& direction) const;

 private:
  HgLobe lobe_;
  std::optional<HgLobe> sunGuide_;
};

/// The reflected and refracted directions at a smooth water surface.
struct DielectricSplit {
  Vec3 reflected;
  Vec3 refracted;
  double reflectance;
};

/// Uses the shading normal, unless that sends a ray to the wrong side of the geometric surface. Conserves
/// energy.
DielectricSplit splitAtSmoothDielectric(const ShadingGeometry& geometry, double ior);

/// Tilts the shading normal toward `wo`, if necessary, until the reflected direction is above the geometric
/// surface. Distant water has normals from waves that its mesh omits, and would otherwise darken.
ShadingGeometry ensureValidReflection(ShadingGeometry geometry);

/// Returns true with `probability`, and remaps `u` to [0, 1) for reuse.
inline bool sampleBernoulli(double probability, double& u) {
  const bool isChosen = u < probability;
  u = isChosen ? u / probability : (u - probability) / (1 - probability);
  return isChosen;
}

}  // namespace tarn
