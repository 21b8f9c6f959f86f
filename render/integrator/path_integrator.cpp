#include "render/integrator/path_integrator.h"

namespace tarn {

/// A path, what it has found, and the branches of it that are still to be followed.
struct PathIntegrator::SampleState {
  PathState path;
  Rgb gathered = Rgb::Zero();
  /// At most: from a medium, at the water's surface, and from a medium on each side of that.
  std::array<std::optional<PathState>, 4> splitPaths{};
  size_t forkCount = 0;

  void addRadiance(const Rgb& light) { gathered += path.throughput * light; }
  /// Keeps a branch that has just turned.
  void pushSplitPath(const PathState& branch) { ++splitPaths.at(forkCount++).emplace(branch).bounceCount; }
  /// A copy of the path that draws numbers of its own.
  [[nodiscard]] PathState splitPath() const {
    PathState copy = path;
    copy.sampler.splitStream(forkCount);
    return copy;
  }
};

PathIntegrator::PathIntegrator(const Scene& scene, const RenderScene& renderScene,
                               const EnvironmentLight& sky)
    : water_(scene.water),
      renderScene_(renderScene),
      lightSampler_(renderScene, sky),
      isWaterSmooth_(water_.roughness == 0 || water_.ior == 1),
      isCameraInWater_(renderScene.isInWater(Vec3::Zero())),
      domeRadius_(scene.camera.dome),
      isLensAtWaterline_(renderScene.isInWater({0, 0, 0.5 + 2 * domeRadius_}) !=
                         renderScene.isInWater({0, 0, -0.5 - 2 * domeRadius_})) {}

Rgb PathIntegrator::estimateRadiance(const Ray& cameraRay, Sampler& sampler) const {
  const Ray ray{cameraRay.at(domeRadius_), cameraRay.direction};
  const bool inWater =
      isLensAtWaterline_ && !ray.origin.isZero(0) ? renderScene_.isInWater(ray.origin) : isCameraInWater_;
  SampleState walk{.path = {ray, sampler, inWater}};
  tracePath(walk);
  for (const std::optional<PathState>& fork : walk.splitPaths) {
    if (!fork) break;
    walk.path = *fork;
    tracePath(walk);
  }
  return walk.gathered * static_cast<float>(inWater ? square(water_.ior) : 1);
}

void PathIntegrator::tracePath(SampleState& state) const {
  // Paths fainter than these take their chances. A reflection that the camera sees is faint but plain.
  constexpr float kFaint = 0.12F;
  constexpr float kPlain = 0.04F;
  constexpr int kLongPath = 1024;  // Past this, even a path that loses nothing must end some time.
  for (PathState& path = state.path;; ++path.bounceCount) {
    const float survival = std::min(path.throughput.maxCoeff() * lightSampler_.estimateImportance(path) /
                                        (path.hasNonSpecularBounce ? kFaint : kPlain),
                                    path.bounceCount < kLongPath ? 1.0F : 0.98F);
    // Every path draws, so that all the samples of a pixel keep to the same dimensions.
    if (path.bounceCount > 0 && !(path.sampler.get1D() < survival)) return;
    path.throughput /= survival;
    if (!traceSegment(state)) return;
  }
}

bool PathIntegrator::scatterInMedium(SampleState& state, double distance, bool samplesSun) const {
  PathState& path = state.path;
  path.hasNonSpecularBounce = true;
  path.startsOnSurface = false;
  return scatterAtVertex(state,
                         {.hit = nullptr,
                          .position = path.ray.at(distance),
                          .arrivedInWater = path.inWater,
                          .samplesSun = samplesSun},
                         HgPhaseFunction(path.ray.direction, lightSampler_.getMedium(path).getAnisotropy(),
                                         lightSampler_.getMediumSunGuide(path)));
}

void PathIntegrator::splitInMedium(SampleState& state, const RaySegment& segment, bool samplesSun) const {
  const Medium& medium = lightSampler_.getMedium(state.path);
  const auto [flight, weight] = medium.sampleDistanceWithin(segment.length, state.path.sampler.get1D());
  SampleState turned{.path = state.splitPath()};
  turned.path.throughput *= weight;
  if (scatterInMedium(turned, segment.start + flight, samplesSun)) state.pushSplitPath(turned.path);
  state.gathered += turned.gathered;
  state.path.throughput *= medium.evaluateTransmittance(segment.length);
}

bool PathIntegrator::traceSegment(SampleState& state) const {
  PathState& path = state.path;
  const std::optional<SurfaceInteraction> hit = renderScene_.intersect(path.ray, path.startsOnSurface);
  const RaySegment leg =
      lightSampler_.getMediumSegment(path, hit ? hit->distance : RenderScene::kInfiniteDistance);
  if (const Medium& medium = lightSampler_.getMedium(path); leg.length > 0 && medium.hasScattering()) {
    // A path that has slipped out through a crack would otherwise wander for ever.
    if (path.inWater && !hit) return false;
    const bool isLit = lightSampler_.hasSunInScattering(path);
    if (isLit) state.addRadiance(lightSampler_.sampleSunInScattering(leg, path));
    // Where the camera looks, a toss between the light that turns and the light that does not would show as
    // grain.
    if (!path.hasNonSpecularBounce && path.bounceCount <= 1) {
      splitInMedium(state, leg, !isLit);
    } else if (const auto flight =
                   medium.sampleFreeFlight(leg.length, path.sampler.get2D(), path.throughput)) {
      return scatterInMedium(state, leg.start + *flight, !isLit);
    }
  } else if (leg.length > 0) {
    path.throughput *= medium.evaluateTransmittance(leg.length);
  }
  if (hit) return shadeSurface(state, *hit);
  state.addRadiance(lightSampler_.evaluateInfiniteLights(path));
  return false;
}

bool PathIntegrator::shadeSurface(SampleState& state, const SurfaceInteraction& hit) const {
  PathState& path = state.path;
  path.pathLength += hit.distance;
  path.startsOnSurface = hit.restPosition.has_value();
  if (hit.instance == nullptr) path.inWater = path.ray.direction.dot(hit.normal) > 0;
  if (auto shading =
          renderScene_.shade(hit, path.ray.direction, hit.foamCoverage > 0 ? path.sampler.get1D() : 0)) {
    if (!isBlack(shading->emission)) {
      state.addRadiance(lightSampler_.evaluateEmission(hit, shading->emission, path));
    }
    if (shading->bsdfParameters.type == MaterialType::Diffuse && isBlack(shading->bsdfParameters.color)) {
      return false;
    }
    const ShadingGeometry facing = getShadingGeometry(hit, path.ray.direction);
    const bool mirrorsSky = hit.instance == nullptr && shading->bsdfParameters.type == MaterialType::Plastic;
    shading->bsdfParameters.roughness =
        std::max(shading->bsdfParameters.roughness, lightSampler_.computeMinRoughness(hit, path));
    return scatterAtVertex(state, {&hit, hit.position, path.inWater},
                           OpaqueBsdf(mirrorsSky ? ensureValidReflection(facing) : facing,
                                      shading->bsdfParameters, lightSampler_.getSurfaceSunGuide(path)));
  }
  if (isWaterSmooth_) return scatterAtSmoothWater(state, hit);
  return scatterAtRoughWater(state, hit);
}

bool PathIntegrator::scatterAtRoughWater(SampleState& state, const SurfaceInteraction& hit) const {
  PathState& path = state.path;
  const PathVertex vertex{.hit = &hit,
                          .position = hit.position,
                          .arrivedInWater = path.inWater,
                          .canTransmit = true,
                          .samplesSun = !(path.hasSampledCaustics && hit.restPosition)};
  const bool forks = path.bounceCount == 0;
  const RoughDielectricBsdf scattering(
      ensureValidReflection(getShadingGeometry(hit, path.ray.direction)), getRelativeIor(path.inWater),
      std::max(water_.roughness, lightSampler_.computeMinRoughness(hit, path)), forks);
  if (!forks) return scatterAtVertex(state, vertex, scattering);

  state.addRadiance(lightSampler_.sampleDirectLighting(vertex, scattering, path));
  const Vec2 u = path.sampler.get2D();
  PathState fork = state.splitPath();
  if (applyBsdfSample(fork, vertex, scattering, scattering.sampleLobe(/*isReflection=*/true, u))) {
    state.pushSplitPath(fork);
  }
  return applyBsdfSample(path, vertex, scattering, scattering.sampleLobe(/*isReflection=*/false, u));
}

bool PathIntegrator::scatterAtSmoothWater(SampleState& state, const SurfaceInteraction& hit) const {
  PathState& path = state.path;
  const DielectricSplit split =
      splitAtSmoothDielectric(getShadingGeometry(hit, path.ray.direction), getRelativeIor(path.inWater));
  const Ray inAir = hit.spawnRay(path.inWater ? split.refracted : split.reflected);
  const auto airShare = static_cast<float>(path.inWater ? 1 - split.reflectance : split.reflectance);

  // The branch in the air mostly leaves the scene at once, and then both branches count for one more ray.
  const bool isOpen =
      airShare > 0 && !renderScene_.isOccluded(inAir, RenderScene::kInfiniteDistance, path.startsOnSurface);
  if (isOpen) state.addRadiance(airShare * lightSampler_.evaluateSunGlint(hit, inAir.direction, path));
  const bool airIsDone = airShare == 0 || (isOpen && !lightSampler_.getHaze());
  if (isOpen && airIsDone) state.addRadiance(airShare * lightSampler_.evaluateSky(inAir.direction));

  const Ray inWater = hit.spawnRay(path.inWater ? split.reflected : split.refracted);
  path.previousPdf = 0;
  path.isSunCounted = true;
  path.hasSampledCaustics = false;
  const std::optional<SideCaustics>& sides = lightSampler_.getSideCaustics();
  const auto mirrors = std::exchange(path.sideReflections, std::nullopt);
  const double pick = path.sampler.get1D();
  const bool tosses = !airIsDone && path.bounceCount > 0;
  if (tosses && pick < airShare) {
    path.ray = inAir;
    path.inWater = false;
    return true;
  }
  if (!airIsDone && !tosses) {
    PathState fork = state.splitPath();
    fork.ray = inAir;
    fork.inWater = false;
    fork.throughput *= airShare;
    state.pushSplitPath(fork);
  }
  path.ray = inWater;
  path.inWater = true;
  if (sides && mirrors) path.sideReflections = sides->appendReflection(*mirrors, hit);
  if (!tosses) path.throughput *= 1 - airShare;
  return true;
}

template <class Scattering>
bool PathIntegrator::scatterAtVertex(SampleState& state, const PathVertex& vertex,
                                     const Scattering& scattering) const {
  state.addRadiance(lightSampler_.sampleDirectLighting(vertex, scattering, state.path));
  return applyBsdfSample(state.path, vertex, scattering, scattering.sample(state.path.sampler.get2D()));
}

template <class Scattering>
bool PathIntegrator::applyBsdfSample(PathState& path, const PathVertex& vertex, const Scattering& scattering,
                                     const std::optional<Vec3>& direction) const {
  constexpr double kSharp = 30;  // Per steradian: a lobe of about 6 degrees.
  if (!direction) return false;
  const BsdfEval response = scattering.evaluate(*direction);
  if (!(response.pdf > 0)) return false;
  path.throughput *= (response.value.cast<double>() / response.pdf).cast<float>();
  path.ray = vertex.spawnRay(*direction);
  path.inWater = vertex.isDirectedIntoWater(*direction);
  path.previousPdf = response.pdf;
  path.hasNonSpecularBounce = path.hasNonSpecularBounce || (response.pdf < kSharp && !vertex.isOnSurface()) ||
                              (vertex.isOnSurface() && vertex.hit->foamCoverage > 0 && !vertex.canTransmit);
  path.isSunCounted = !vertex.samplesSun;
  path.hasSampledCaustics = !vertex.canTransmit && lightSampler_.hasCausticLight(vertex.arrivedInWater);
  path.sideReflections.reset();
  if (path.hasSampledCaustics && vertex.arrivedInWater && vertex.samplesSun) path.sideReflections.emplace();
  return true;
}

}  // namespace tarn
