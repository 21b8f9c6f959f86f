#include "render/material/scattering.h"

#include "render/material/fresnel.h"

namespace tarn {
namespace {

double computeSchlickWeight(double cosine) { return square(square(1 - cosine)) * (1 - cosine); }
double computeCoatReflectance(const BsdfParameters& look, double cosine) {
  return mix(look.coatF0, 1.0, computeSchlickWeight(cosine));
}

/// A shading normal that faces away from the path is no use.
const Vec3& selectValidNormal(const ShadingGeometry& facing) {
  return facing.wo.dot(facing.shadingNormal) > 0 ? facing.shadingNormal : facing.normal;
}

BsdfEval mixGuidePdf(const std::optional<HgLobe>& sunward, const Vec3& direction, BsdfEval response) {
  if (sunward && response.pdf > 0) {
    response.pdf = mix(response.pdf, sunward->evaluatePdf(direction), kSunGuideProbability);
  }
  return response;
}

}  // namespace

Vec3 HgLobe::sample(const Vec2& u) const {
  const double g = anisotropy;
  const double uniform = 2 * u.x() - 1;
  const double cosine =
      std::abs(g) < 1e-6 ? uniform : (1 + square(g) - square((1 - square(g)) / (1 + g * uniform))) / (2 * g);
  return Basis(axis).toWorld(createDirectionFromZ(std::clamp(cosine, -1.0, 1.0), u.y()));
}

double HgLobe::evaluatePdf(const Vec3& direction) const {
  const double spread = 1 + square(anisotropy) - 2 * anisotropy * axis.dot(direction);
  return (1 - square(anisotropy)) / (4 * kPi * spread * std::sqrt(spread));
}

OpaqueBsdf::OpaqueBsdf(const ShadingGeometry& geometry, const BsdfParameters& parameters,
                       std::optional<HgLobe> sunGuide)
    : parameters_(parameters),
      normal_(geometry.normal),
      basis_(selectValidNormal(geometry)),
      wo_(basis_.toLocal(geometry.wo)),
      ggx_(parameters.roughness),
      glossyProbability_(parameters.type == MaterialType::Metal ? 1 : 0),
      sunGuide_(std::move(sunGuide)) {
  if (sunGuide_ && (parameters.type == MaterialType::Metal || sunGuide_->axis.dot(normal_) < 0.2)) {
    sunGuide_.reset();
  }
  if (parameters.type == MaterialType::Plastic) {
    const double coat = computeCoatReflectance(parameters_, wo_.z());
    if (coat > 0) glossyProbability_ = coat / (coat + (1 - coat) * parameters.color.maxCoeff());
  }
}

std::optional<Vec3> OpaqueBsdf::sample(Vec2 u) const {
  if (sunGuide_ && sampleBernoulli(kSunGuideProbability, u.x())) return sunGuide_->sample(u);
  if (sampleBernoulli(glossyProbability_, u.x())) {
    const Vec3 mirrored = reflect(wo_, ggx_.sampleVisibleNormal(wo_, u));
    return mirrored.z() > 0 ? std::optional(basis_.toWorld(mirrored)) : std::nullopt;
  }
  const double side = sampleBernoulli(parameters_.translucency, u.x()) ? -1 : 1;
  return basis_.toWorld(side * sampleCosineHemisphere(u));
}

BsdfEval OpaqueBsdf::evaluate(const Vec3& direction) const {
  return mixGuidePdf(sunGuide_, direction, evaluateUnguided(direction));
}

BsdfEval OpaqueBsdf::evaluateUnguided(const Vec3& direction) const {
  const Vec3 onward = basis_.toLocal(direction);
  if (wo_.z() <= 0 || onward.z() * direction.dot(normal_) <= 0) return {};
  if (onward.z() < 0) {
    const double through = parameters_.translucency * -onward.z() / kPi;
    const double pastCoat =
        parameters_.type == MaterialType::Plastic ? 1 - computeCoatReflectance(parameters_, wo_.z()) : 1;
    return {parameters_.color * static_cast<float>(through * pastCoat), (1 - glossyProbability_) * through};
  }
  const double lambert = (1 - parameters_.translucency) * onward.z() / kPi;
  if (parameters_.type == MaterialType::Diffuse) {
    return {parameters_.color * static_cast<float>(lambert), lambert};
  }

  const Vec3 facet = (wo_ + onward).normalized();
  const double cosFacet = wo_.dot(facet);
  const double glossyDensity = ggx_.evaluateVisiblePdf(wo_, facet) / (4 * cosFacet);
  const double glossy = glossyDensity * ggx_.evaluateShadowing(wo_, onward);
  if (parameters_.type == MaterialType::Metal) {
    const Rgb tint =
        mix<Rgb>(parameters_.color, Rgb::Ones(), static_cast<float>(computeSchlickWeight(cosFacet)));
    return {tint * static_cast<float>(glossy), glossyDensity};
  }

  // The base gets what the coat lets in, and gives all of it back but for its own colour.
  const double meanCoat = parameters_.coatF0 + (1 - parameters_.coatF0) / 21;
  const double throughCoat = (1 - computeCoatReflectance(parameters_, wo_.z())) *
                             (1 - computeCoatReflectance(parameters_, onward.z())) / (1 - meanCoat);
  return {parameters_.color * static_cast<float>(lambert * throughCoat) +
              static_cast<float>(glossy * computeCoatReflectance(parameters_, cosFacet)),
          mix(lambert, glossyDensity, glossyProbability_)};
}

RoughDielectricBsdf::RoughDielectricBsdf(const ShadingGeometry& geometry, double ior, double roughness,
                                         bool samplesBothLobes)
    : normal_(geometry.normal),
      basis_(selectValidNormal(geometry)),
      wo_(basis_.toLocal(geometry.wo)),
      ggx_(roughness),
      ior_(ior),
      reflectionProbability_(samplesBothLobes ? 1
                                              : std::clamp(Fresnel(wo_.z(), ior).getReflectance(), 0.1, 0.9)),
      refractionProbability_(samplesBothLobes ? 1 : 1 - reflectionProbability_) {}

std::optional<Vec3> RoughDielectricBsdf::sample(Vec2 u) const {
  const bool reflects = sampleBernoulli(reflectionProbability_, u.x());
  return sampleLobe(reflects, u);
}

std::optional<Vec3> RoughDielectricBsdf::sampleLobe(bool isReflection, const Vec2& u) const {
  const Vec3 facet = ggx_.sampleVisibleNormal(wo_, u);
  const Fresnel fresnel(wo_.dot(facet), ior_);
  if (!isReflection && fresnel.getReflectance() == 1) return std::nullopt;
  const Vec3 onward = isReflection ? reflect(wo_, facet) : fresnel.refract(wo_, facet);
  if ((onward.z() > 0) != isReflection) return std::nullopt;
  return basis_.toWorld(onward);
}

BsdfEval RoughDielectricBsdf::evaluate(const Vec3& direction) const {
  const Vec3 onward = basis_.toLocal(direction);
  if (wo_.z() <= 0 || onward.z() * direction.dot(normal_) <= 0) return {};
  const bool reflects = onward.z() > 0;
  Vec3 facet = (wo_ + (reflects ? 1 : ior_) * onward).normalized();
  if (facet.z() < 0) facet = -facet;
  const double cosOutward = wo_.dot(facet);
  const double cosOnward = onward.dot(facet);
  if (cosOutward <= 0 || cosOnward * onward.z() <= 0) return {};

  const double facetsPerDirection =
      reflects ? 1 / (4 * cosOutward) : -square(ior_) * cosOnward / square(cosOutward + ior_ * cosOnward);
  const double density = ggx_.evaluateVisiblePdf(wo_, facet) * facetsPerDirection;
  const double reflectance = Fresnel(cosOutward, ior_).getReflectance();
  const double value =
      density * ggx_.evaluateShadowing(wo_, onward) * (reflects ? reflectance : 1 - reflectance);
  return {Rgb::Constant(static_cast<float>(value)),
          density * (reflects ? reflectionProbability_ : refractionProbability_)};
}

std::optional<Vec3> HgPhaseFunction::sample(Vec2 u) const {
  const HgLobe& lobe = sunGuide_ && sampleBernoulli(kSunGuideProbability, u.x()) ? *sunGuide_ : lobe_;
  return lobe.sample(u);
}

BsdfEval HgPhaseFunction::evaluate(const Vec3& direction) const {
  const double phase = lobe_.evaluatePdf(direction);
  return mixGuidePdf(sunGuide_, direction, {Rgb::Constant(static_cast<float>(phase)), phase});
}

ShadingGeometry ensureValidReflection(ShadingGeometry geometry) {
  const Vec3 mirrored = reflect(geometry.wo, geometry.shadingNormal);
  const double below = std::min(0.0, mirrored.dot(geometry.normal));
  if (below < 0) geometry.shadingNormal = (geometry.wo + mirrored - 2 * below * geometry.normal).normalized();
  return geometry;
}

DielectricSplit splitAtSmoothDielectric(const ShadingGeometry& geometry, double ior) {
  const auto splitBy = [&](const Vec3& normal) -> DielectricSplit {
    const Fresnel fresnel(geometry.wo.dot(normal), ior);
    return {reflect(geometry.wo, normal), fresnel.refract(geometry.wo, normal), fresnel.getReflectance()};
  };
  const DielectricSplit smooth = splitBy(selectValidNormal(geometry));
  const bool sound = smooth.reflected.dot(geometry.normal) > 0 &&
                     (smooth.reflectance == 1 || smooth.refracted.dot(geometry.normal) < 0);
  return sound ? smooth : splitBy(geometry.normal);
}

}  // namespace tarn
