#include "render/light/light_sampler.h"

// The members of `LightSampler` that read `CausticLight`.
namespace tarn {

CausticLight::SunDirectionSample LightSampler::sampleSunDirection(const CausticLight& causticLight,
                                                                  Sampler& sampler) const {
  const Vec3 toSun = sun_.disc.sample(sampler.get2D());
  return causticLight.sampleDeflection(toSun, causticLight.isRough() ? sampler.get2D() : Vec2::Zero());
}

Rgb LightSampler::computeCausticIrradiance(const CausticLight::CausticLightSample& lightSample,
                                           const Vec3& point, bool inWater) const {
  const Rgb left = inWater ? water_.evaluateTransmittance(lightSample.distance)
                           : computeHazeTransmittance({point, lightSample.direction}, lightSample.distance);
  return left * sun_.radiance *
         (static_cast<float>(lightSample.irradiance * sun_.disc.getSolidAngle()) / getIorSquared(inWater));
}

Rgb LightSampler::computeCausticVisibility(const Ray& ray, double distance, const Vec3& toSun) const {
  const Ray onward{ray.at(distance), toSun};
  return renderScene_.isOccludedByInstances(ray, distance) || renderScene_.isOccludedByInstances(onward)
             ? Rgb::Zero()
             : computeHazeTransmittance(onward);
}

template <class Scattering>
Rgb LightSampler::evaluateSpecularChain(const SideCaustics::SpecularChain& chain, const PathVertex& vertex,
                                        const Scattering& scattering,
                                        const CausticLight::SunDirectionSample& sunSample,
                                        bool usesPattern) const {
  // NOLINTBEGIN(bugprone-unchecked-optional-access): there are beams, and sides where a route needs them.
  const bool isMirrored = chain.reflections.any();
  const Vec3 point =
      isMirrored ? sideCaustics_->reflectPoint(vertex.position, chain.reflections) : vertex.position;
  const auto arrival =
      chain.entryAxis
          ? sideCaustics_->sampleThroughSide(*chain.entryAxis, point, sunSample.toSun)
          : getCausticLight(vertex.arrivedInWater)->sampleIncidentLight(point, sunSample, usesPattern);
  if (!arrival) return Rgb::Zero();
  const Vec3 direction = SideCaustics::reflectDirection(arrival->direction, chain.reflections);
  const Rgb light = scattering.evaluate(direction).value;
  if (isBlack(light)) return Rgb::Zero();
  const Ray ray = vertex.spawnRay(direction);
  const SideCaustics::FinalSegment rest = isMirrored ? sideCaustics_->traceReflections(ray, chain.reflections)
                                                     : SideCaustics::FinalSegment{ray, 0, 1};
  // NOLINTEND(bugprone-unchecked-optional-access)
  if (rest.throughput == 0) return Rgb::Zero();
  return light * computeCausticIrradiance(*arrival, point, vertex.arrivedInWater) *
         static_cast<float>(rest.throughput) *
         computeCausticVisibility(rest.ray, std::max(0.0, arrival->distance - rest.pathLength),
                                  sunSample.toSun);
}

template <class Scattering>
Rgb LightSampler::sampleCausticLight(const PathVertex& vertex, const Scattering& scattering,
                                     PathState& path) const {
  const std::optional<CausticLight>& beams = getCausticLight(vertex.arrivedInWater);
  if (!beams) return Rgb::Zero();
  // Reflected light comes from below, so decks and the ground need no slices made for them.
  const SurfaceInteraction* hit = vertex.hit;
  if (!vertex.arrivedInWater && hit != nullptr &&
      getShadingGeometry(*hit, path.ray.direction).normal.z() > 0.99) {
    return Rgb::Zero();
  }
  const CausticLight::SunDirectionSample glance = sampleSunDirection(*beams, path.sampler);
  Rgb light = evaluateSpecularChain({}, vertex, scattering, glance, !path.hasNonSpecularBounce);
  if (sideCaustics_ && vertex.arrivedInWater) {
    for (const SideCaustics::SpecularChain& route : sideCaustics_->getChains()) {
      light += evaluateSpecularChain(route, vertex, scattering, glance, !path.hasNonSpecularBounce);
    }
  }
  return light;
}

template Rgb LightSampler::sampleCausticLight(const PathVertex&, const OpaqueBsdf&, PathState&) const;
template Rgb LightSampler::sampleCausticLight(const PathVertex&, const RoughDielectricBsdf&,
                                              PathState&) const;
template Rgb LightSampler::sampleCausticLight(const PathVertex&, const HgPhaseFunction&, PathState&) const;

bool LightSampler::hasSunInScattering(const PathState& path) const {
  return !path.hasNonSpecularBounce && (path.inWater ? causticsBelow_.has_value() : sun_.isEmitting());
}

Rgb LightSampler::sampleSunInScattering(const RaySegment& segment, PathState& path) const {
  const Medium& medium = getMedium(path);
  const HgPhaseFunction phase(path.ray.direction, medium.getAnisotropy());
  const auto pointAt = [&](double share) {
    const auto [distance, weight] = medium.sampleDistanceWithin(segment.length, share);
    return std::pair(path.ray.at(segment.start + distance), weight);
  };
  Vec2 u = path.sampler.get2D();
  if (!path.inWater || !causticsBelow_) {
    const auto [point, weight] = pointAt(u.x());
    const Ray ray{point, sun_.disc.sample(path.sampler.get2D())};
    if (renderScene_.isOccluded(ray)) return Rgb::Zero();
    return weight * phase.evaluate(ray.direction).value * sun_.radiance *
           static_cast<float>(sun_.disc.getSolidAngle()) * computeHazeTransmittance(ray);
  }

  // Beams are cheap to read and shadows are not, so one point, chosen by its light, is tested for all.
  constexpr int kPoints = 4;
  const CausticLight::SunDirectionSample glance = sampleSunDirection(*causticsBelow_, path.sampler);
  Rgb chosenLight = Rgb::Zero();
  Ray chosenRay = path.ray;
  double chosenDistance = 0;
  float total = 0;
  for (int n = 0; n < kPoints; ++n) {
    const auto [point, weight] = pointAt((n + u.x()) / kPoints);
    const auto arrival = causticsBelow_->sampleIncidentLight(point, glance, /*usesPattern=*/true);
    if (!arrival) continue;
    const Rgb light =
        weight * phase.evaluate(arrival->direction).value * computeCausticIrradiance(*arrival, point, true);
    total += light.sum();
    if (!(light.sum() > 0) || !sampleBernoulli(light.sum() / total, u.y())) continue;
    chosenLight = light / light.sum();
    chosenRay = {point, arrival->direction};
    chosenDistance = arrival->distance;
  }
  return total > 0 ? Rgb(chosenLight * (total / kPoints) *
                         computeCausticVisibility(chosenRay, chosenDistance, glance.toSun))
                   : Rgb::Zero();
}

}  // namespace tarn
