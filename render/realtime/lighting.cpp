#include "render/realtime/lighting.h"

#include "core/base/trig.h"
#include "render/integrator/path.h"

namespace tarn {
namespace {

/// Returns the Phong exponent whose lobe is as wide as GGX's at `roughness`, capped at the sharpest that a
/// pixel resolves.
double computePhongExponent(double roughness) {
  constexpr double kMaxExponent = 2000;
  return std::clamp((1 / square(square(roughness)) - 1) / 2, 1.0, kMaxExponent);
}

}  // namespace

AmbientCube::AmbientCube(const EnvironmentLight& sky) {
  constexpr int kSampleCount = 16'384;
  for (int n = 0; n < kSampleCount; ++n) {
    const double z = 1 - (2.0 * n + 1) / kSampleCount;
    const Vec3 direction = appendZ(std::sqrt(1 - z * z) * turnsToDirection(n * std::numbers::phi), z);
    const Rgb radiance = sky.evaluate(direction).radiance;
    for (int axis = 0; axis < 3; ++axis) {
      faces_.col(2 * axis + (direction[axis] < 0 ? 1 : 0)) +=
          radiance * static_cast<float>(std::abs(direction[axis]) * 4 * kPi / kSampleCount);
    }
  }
}

Rgb AmbientCube::evaluateIrradiance(const Vec3& normal) const {
  Rgb sum = Rgb::Zero();
  for (int axis = 0; axis < 3; ++axis) {
    sum += faces_.col(2 * axis + (normal[axis] < 0 ? 1 : 0)) * static_cast<float>(square(normal[axis]));
  }
  return sum;
}

Rgb AmbientCube::getMeanRadiance() const { return faces_.rowwise().mean() / static_cast<float>(kPi); }

GameLighting::GameLighting(const RenderScene& renderScene, const EnvironmentLight& sky,
                           const AmbientCube& ambient)
    : renderScene_(renderScene),
      sky_(sky),
      ambient_(ambient),
      sun_(renderScene.getFrame().scene),
      sunIrradiance_(sun_.isEmitting() ? renderScene.getFrame().scene.sun.irradiance : Rgb::Zero()) {
  const Scene& scene = renderScene.getFrame().scene;
  if (!scene.haze || scene.haze->density == 0) return;
  haze_.emplace(*scene.haze, scene.water.level + scene.haze->height - renderScene.getOrigin().z());
  hazeAlbedo_ = scene.haze->color;
}

bool GameLighting::isSunVisible(const SurfaceInteraction& hit) const {
  return sun_.isEmitting() && !renderScene_.isOccludedByInstances(hit.spawnRay(sun_.disc.getAxis()));
}

LitColor GameLighting::shadeSurface(const SurfaceInteraction& hit, const ShadingResult& shading,
                                    const Vec3& direction) const {
  constexpr auto kInversePi = static_cast<float>(1 / kPi);
  const BsdfParameters& parameters = shading.bsdfParameters;
  const ShadingGeometry geometry = getShadingGeometry(hit, direction);
  const Vec3& normal = geometry.shadingNormal;
  const Vec3 reflectedDirection = reflect(geometry.wo, normal);
  const Rgb diffuse = parameters.type == MaterialType::Metal ? Rgb::Zero() : parameters.color;
  const Rgb specular = parameters.type == MaterialType::Metal
                           ? parameters.color
                           : Rgb::Constant(static_cast<float>(parameters.coatF0));
  const bool isGlossy = parameters.type != MaterialType::Diffuse;

  const auto translucency = static_cast<float>(parameters.translucency);

  Rgb ambient = diffuse * kInversePi *
                mix(ambient_.evaluateIrradiance(normal), ambient_.evaluateIrradiance(-normal), translucency);
  if (isGlossy) {
    ambient += specular * mix<Rgb>(evaluateSky(reflectedDirection),
                                   kInversePi * ambient_.evaluateIrradiance(reflectedDirection),
                                   static_cast<float>(std::min(1.0, 2 * parameters.roughness)));
  }
  const auto cosine = static_cast<float>(normal.dot(sun_.disc.getAxis()));
  const bool isBacklit = cosine <= 0;
  if ((isBacklit && translucency == 0) || !isSunVisible(hit)) return {ambient + shading.emission};

  Rgb reflected = diffuse * kInversePi * (isBacklit ? translucency : 1 - translucency);
  if (const double cosSun = reflectedDirection.dot(sun_.disc.getAxis());
      isGlossy && !isBacklit && cosSun > 0) {
    const double exponent = computePhongExponent(parameters.roughness);
    reflected += specular * static_cast<float>((exponent + 2) / (2 * kPi) * std::pow(cosSun, exponent));
  }
  const Rgb sun = reflected * std::abs(cosine) * sunIrradiance_;
  return {ambient + shading.emission + sun, sun};
}

Rgb GameLighting::evaluateSunDisc(const Vec3& direction) const {
  if (!sun_.disc.contains(direction)) return Rgb::Zero();
  return sun_.radiance * (1 - computeFog({Vec3::Zero(), direction}, RenderScene::kInfiniteDistance).alpha);
}

PremultipliedLayer GameLighting::computeFog(const Ray& ray, double distance) const {
  if (!haze_) return {};
  const Medium& medium = haze_->getMedium();
  const float alpha = 1 - medium.evaluateTransmittance(haze_->clipRay(ray, distance).length)[0];
  const Rgb phase =
      HgPhaseFunction(ray.direction, medium.getAnisotropy()).evaluate(sun_.disc.getAxis()).value;
  return {alpha, alpha * hazeAlbedo_ * (sunIrradiance_ * phase + ambient_.getMeanRadiance())};
}

}  // namespace tarn
