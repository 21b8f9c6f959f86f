#include "render/light/light_sampler.h"

namespace tarn {
namespace {

/// Veach's power heuristic, for a direction found by scattering that a light's sampling might have found too.
float computeBsdfMisWeight(double density, double lightDensity) {
  return density > 0 ? static_cast<float>(1 / (1 + square(lightDensity / density))) : 1;
}

/// What a direction chosen by a light is worth, per unit of its radiance, under the same heuristic.
Rgb weightLightSample(const BsdfEval& response, double lightDensity) {
  if (!(lightDensity > 0)) return Rgb::Zero();
  return response.value * static_cast<float>(1 / (lightDensity + square(response.pdf) / lightDensity));
}

/// Seen from under water, where there is a narrow one: the water's forward peak, or what a sky image has.
std::optional<HgLobe> createUnderwaterSunGuide(const Scene& scene) {
  constexpr double kNarrow = 0.8;  // A wider peak is found often enough by chance.
  constexpr double kOfSkies = 0.88;
  const WaterSettings& water = scene.water;
  const bool hasPeak = !isBlack(water.scattering) && water.anisotropy >= kNarrow;
  if (scene.sun.direction.z() <= 0 || !(hasPeak || scene.sky.image)) return std::nullopt;
  return HgLobe{refractSunDirection(scene.sun.direction, water.ior), hasPeak ? water.anisotropy : kOfSkies};
}

}  // namespace

LightSampler::LightSampler(const RenderScene& renderScene, const EnvironmentLight& sky)
    : renderScene_(renderScene),
      sky_(sky),
      sun_(renderScene.getFrame().scene),
      areaLights_(renderScene),
      ior_(renderScene.getFrame().scene.water.ior),
      water_(renderScene.getFrame().scene.water.absorption, renderScene.getFrame().scene.water.scattering,
             renderScene.getFrame().scene.water.anisotropy),
      // A surface faces about a quarter of the sky's power, and most of the sun's.
      sunProbability_(sun_.isEmitting() ? sun_.getPower() / (sun_.getPower() + sky.getExcessPower() / 4)
                                        : 0) {
  const Scene& scene = renderScene.getFrame().scene;
  if (scene.haze && scene.haze->density > 0) {
    haze_.emplace(*scene.haze, scene.water.level + scene.haze->height - renderScene.getOrigin().z());
  }
  const std::optional<WaterSurface>& surface = renderScene.getWater();
  if (!surface || !sun_.isEmitting()) return;
  underwaterSunGuide_ = createUnderwaterSunGuide(scene);
  if (canUseCausticLight(scene, Side::Below)) causticsBelow_.emplace(renderScene, Side::Below);
  if (causticsBelow_ && sideCaustics_.emplace(renderScene).getChains().empty()) sideCaustics_.reset();
  if (canUseCausticLight(scene, Side::Above)) causticsAbove_.emplace(renderScene, Side::Above);
  if (scene.caustics.method == CausticMethod::Beams) glintFilter_.emplace(renderScene);
  if (!causticsBelow_ && (scene.water.roughness == 0 || ior_ == 1) &&
      scene.water.surfaceType == WaterSurfaceType::Dielectric) {
    refractedSunSampler_.emplace(scene.sun, ior_, surface->estimateRmsSlope(), surface->estimateMaxSlope());
  }
}

std::optional<HgLobe> LightSampler::getMediumSunGuide(const PathState& path) const {
  constexpr int kMostLed = 3;  // Each turn that is led makes the weights of the others less even.
  const Vec3& toSun = sun_.disc.getAxis();
  if (!sun_.isEmitting() || toSun.z() <= 0 || path.bounceCount >= kMostLed) return std::nullopt;
  return HgLobe{path.inWater ? refractSunDirection(toSun, ior_) : toSun, getMedium(path).getAnisotropy()};
}

std::optional<HgLobe> LightSampler::getSurfaceSunGuide(const PathState& path) const {
  constexpr int kMostLed = 8;
  return path.inWater && path.bounceCount < kMostLed ? underwaterSunGuide_ : std::nullopt;
}

float LightSampler::estimateImportance(const PathState& path) const {
  return path.inWater && underwaterSunGuide_
             ? std::max(1.0F, static_cast<float>(underwaterSunGuide_->evaluatePdf(path.ray.direction)))
             : 1;
}

Rgb LightSampler::computeHazeTransmittance(const Ray& ray, double distance) const {
  return haze_ ? haze_->getMedium().evaluateTransmittance(haze_->clipRay(ray, distance).length) : Rgb::Ones();
}

Rgb LightSampler::evaluateInfiniteLights(const PathState& path) const {
  const Vec3& direction = path.ray.direction;
  const EnvironmentLight::Evaluation sky = sky_.evaluate(direction);
  Rgb light = sky.radiance * computeBsdfMisWeight(path.previousPdf, (1 - sunProbability_) * sky.pdf);
  if (path.isSunCounted || !sun_.disc.contains(direction)) return light;
  return light +
         sun_.radiance * computeBsdfMisWeight(path.previousPdf, sunProbability_ / sun_.disc.getSolidAngle());
}

Rgb LightSampler::evaluateEmission(const SurfaceInteraction& hit, const Rgb& emitted,
                                   const PathState& path) const {
  const bool isLamp = hit.instance != nullptr && hit.instance->material != nullptr;
  const float weight =
      isLamp ? computeBsdfMisWeight(path.previousPdf, areaLights_.evaluatePdf(hit, path.ray.direction)) : 1;
  return emitted * (weight / getIorSquared(path.inWater));
}

Rgb LightSampler::evaluateSunGlint(const SurfaceInteraction& hit, const Vec3& airDirection,
                                   const PathState& path) const {
  if (!sun_.isEmitting() || (path.hasSampledCaustics && hit.restPosition)) return Rgb::Zero();
  if (sideCaustics_ && path.sideReflections && sideCaustics_->isChainEnd(*path.sideReflections, hit)) {
    return Rgb::Zero();
  }
  double width = 0;
  if (glintFilter_) {
    // What beams leave out has bounced around in the water, and would be fireflies from the true disc.
    const bool isStray = path.hasNonSpecularBounce || path.bounceCount > 2;
    width = isStray ? GlintFilter::kMaxHalfAngle
                    : glintFilter_->computeSunHalfAngle(hit, path.ray.direction, airDirection,
                                                        path.pathLength, path.inWater);
  }
  const Rgb radiance = sun_.evaluateRadiance(airDirection, width);
  if (isBlack(radiance)) return Rgb::Zero();
  const double aimed =
      path.inWater && refractedSunSampler_ ? refractedSunSampler_->evaluatePdf(path.ray.direction) : 0;
  return radiance * computeBsdfMisWeight(path.previousPdf, aimed) *
         computeHazeTransmittance({hit.position, airDirection});
}

double LightSampler::computeMinRoughness(const SurfaceInteraction& hit, const PathState& path) const {
  constexpr double kOnceBlurred = 0.35;  // Kaplanyan and Dachsbacher, "Path Space Regularization", 2013.
  if (!glintFilter_) return 0;
  if (path.hasNonSpecularBounce) {
    return hit.instance == nullptr && causticsBelow_ ? kOnceBlurred / 2 : kOnceBlurred;
  }
  if (!hit.restPosition) return 0;
  const DielectricSplit split =
      splitAtSmoothDielectric(getShadingGeometry(hit, path.ray.direction), path.inWater ? 1 / ior_ : ior_);
  const double width = glintFilter_->computeSunHalfAngle(hit, path.ray.direction,
                                                         path.inWater ? split.refracted : split.reflected,
                                                         path.pathLength, path.inWater);
  return std::sqrt(width / 5);  // With its long tail, a reflected lobe reaches about five alphas.
}

template <class Scattering>
Rgb LightSampler::sampleDirectLighting(const PathVertex& vertex, const Scattering& scattering,
                                       PathState& path) const {
  Rgb light = Rgb::Zero();
  if (vertex.canTransmit || !vertex.arrivedInWater) {
    if (sunProbability_ > 0 || sky_.getExcessPower() > 0) {
      light += sampleInfiniteLights(vertex, scattering, path.sampler.get2D());
    }
  } else if (refractedSunSampler_) {
    light += sampleRefractedSun(vertex, scattering, path.sampler.get2D());
  }
  if (!vertex.canTransmit && (vertex.samplesSun || !vertex.arrivedInWater)) {
    light += sampleCausticLight(vertex, scattering, path);
  }
  if (!areaLights_.empty()) light += sampleAreaLights(vertex, scattering, path.sampler.get2D());
  return light;
}

template <class Scattering>
Rgb LightSampler::sampleInfiniteLights(const PathVertex& vertex, const Scattering& scattering, Vec2 u) const {
  const bool toSun = sampleBernoulli(sunProbability_, u.x());
  if (toSun ? !vertex.samplesSun : sky_.getExcessPower() == 0) return Rgb::Zero();
  const Vec3 direction = toSun ? sun_.disc.sample(u) : sky_.sample(u);
  const BsdfEval response = scattering.evaluate(direction);
  const Ray ray = vertex.spawnRay(direction);
  if (isBlack(response.value) ||
      renderScene_.isOccluded(ray, RenderScene::kInfiniteDistance, vertex.isOnSurface())) {
    return Rgb::Zero();
  }
  if (toSun) {
    return sun_.radiance * weightLightSample(response, sunProbability_ / sun_.disc.getSolidAngle()) *
           computeHazeTransmittance(ray);
  }
  const EnvironmentLight::Evaluation sky = sky_.evaluate(direction);
  return sky.radiance * weightLightSample(response, (1 - sunProbability_) * sky.pdf) *
         computeHazeTransmittance(ray);
}

template <class Scattering>
Rgb LightSampler::sampleAreaLights(const PathVertex& vertex, const Scattering& scattering,
                                   const Vec2& u) const {
  const AreaLights::Sample lamp = areaLights_.sample(vertex.position, u);
  const Rgb worth = weightLightSample(scattering.evaluate(lamp.direction), lamp.pdf);
  if (isBlack(worth)) return Rgb::Zero();

  // The ray starts off the surface, so it is aimed again, and it stops just short of the lamp.
  const Vec3 start = vertex.spawnRay(lamp.direction).origin;
  const Vec3 toLamp = vertex.position + lamp.distance * lamp.direction - start;
  const double clear = toLamp.norm() * (1 - 1e-4) - 1e-5 * (1 + start.norm());
  if (clear > 0 && renderScene_.isOccluded({start, toLamp.normalized()}, clear)) return Rgb::Zero();
  if (!vertex.isDirectedIntoWater(lamp.direction)) {
    return lamp.radiance * worth * computeHazeTransmittance({start, lamp.direction}, lamp.distance);
  }
  return lamp.radiance * worth * water_.evaluateTransmittance(lamp.distance) / getIorSquared(true);
}

template <class Scattering>
Rgb LightSampler::sampleRefractedSun(const PathVertex& vertex, const Scattering& scattering,
                                     const Vec2& u) const {
  if (!refractedSunSampler_) return Rgb::Zero();
  const Vec3 direction = refractedSunSampler_->sample(u);
  const Rgb worth =
      weightLightSample(scattering.evaluate(direction), refractedSunSampler_->evaluatePdf(direction));
  if (isBlack(worth)) return Rgb::Zero();
  const std::optional<SurfaceInteraction> hit = renderScene_.intersect(vertex.spawnRay(direction));
  if (!hit || hit->instance != nullptr || direction.dot(hit->normal) <= 0) return Rgb::Zero();
  const DielectricSplit split = splitAtSmoothDielectric(getShadingGeometry(*hit, direction), 1 / ior_);
  const Ray onward = hit->spawnRay(split.refracted);
  if (split.reflectance == 1 || !sun_.disc.contains(split.refracted) || renderScene_.isOccluded(onward)) {
    return Rgb::Zero();
  }
  return worth * static_cast<float>((1 - hit->foamCoverage) * (1 - split.reflectance)) *
         water_.evaluateTransmittance(hit->distance) * sun_.radiance * computeHazeTransmittance(onward);
}

template Rgb LightSampler::sampleDirectLighting(const PathVertex&, const OpaqueBsdf&, PathState&) const;
template Rgb LightSampler::sampleDirectLighting(const PathVertex&, const RoughDielectricBsdf&,
                                                PathState&) const;
template Rgb LightSampler::sampleDirectLighting(const PathVertex&, const HgPhaseFunction&, PathState&) const;

}  // namespace tarn
