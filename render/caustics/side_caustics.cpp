#include "render/caustics/side_caustics.h"

#include "render/material/fresnel.h"

namespace tarn {

SideCaustics::SideCaustics(const RenderScene& renderScene)
    : renderScene_(renderScene),
      bounds_(renderScene.getWaterBounds().interior),
      ior_(renderScene.getFrame().scene.water.ior) {
  const Scene& scene = renderScene.getFrame().scene;
  bounds_.max().z() = scene.water.level - renderScene.getOrigin().z();
  sunSigns_ =
      scene.sun.direction.head<2>().unaryExpr([](double component) { return component < 0 ? -1.0 : 1.0; });
  if (scene.water.endless || scene.water.roughness > 0) return;

  std::vector<SpecularChain> chains{{}};
  for (const int axis : {0, 1}) {
    if (isExposed(axis, sunSigns_[axis])) chains.push_back({axis, {}});
  }
  for (const int axis : {0, 1}) {
    if (!isExposed(axis, -sunSigns_[axis])) continue;
    for (SpecularChain chain : std::vector(chains)) {
      chain.reflections.set(axis);
      if (chain.entryAxis != axis) chains.push_back(chain);
    }
  }
  chains_.assign(chains.begin() + 1, chains.end());
}

/// Tests a sparse grid of rays. Missing a gap only adds noise, as path tracing then finds its light.
bool SideCaustics::isExposed(int axis, double sign) const {
  constexpr int kRaysPerAxis = 12;
  const int tangentAxis = 1 - axis;
  const Vec3 size = bounds_.sizes();
  for (int n = 0; n < square(kRaysPerAxis); ++n) {
    const auto [row, column] = std::div(n, kRaysPerAxis);
    Vec3 origin;
    origin[axis] = getPlaneCoordinate(axis, sign) - sign * size[axis] / 50;
    origin[tangentAxis] = bounds_.min()[tangentAxis] + size[tangentAxis] * (column + 0.5) / kRaysPerAxis;
    origin.z() = bounds_.max().z() - size.z() * std::exp2(-1 - row);
    if (!renderScene_.isOccludedByInstances({origin, sign * Vec3::Unit(axis)}, size[axis] / 40)) return true;
  }
  return false;
}

Vec3 SideCaustics::reflectPoint(Vec3 point, ReflectionMask reflections) const {
  for (const int axis : {0, 1}) {
    if (reflections[axis]) point[axis] = 2 * getPlaneCoordinate(axis, -sunSigns_[axis]) - point[axis];
  }
  return point;
}

Vec3 SideCaustics::reflectDirection(Vec3 direction, ReflectionMask reflections) {
  for (const int axis : {0, 1}) {
    if (reflections[axis]) direction[axis] = -direction[axis];
  }
  return direction;
}

std::optional<CausticLight::CausticLightSample> SideCaustics::sampleThroughSide(int axis, const Vec3& point,
                                                                                const Vec3& toSun) const {
  const Vec3 normal = sunSigns_[axis] * Vec3::Unit(axis);
  const double cosIncident = toSun.dot(normal);
  if (cosIncident <= 0) return std::nullopt;
  const Fresnel fresnel(cosIncident, ior_);
  const Vec3 toEntry = -fresnel.refract(toSun, normal);
  const double plane = getPlaneCoordinate(axis, sunSigns_[axis]);
  const double distance = (plane - point[axis]) / toEntry[axis];
  Vec3 entry = point + distance * toEntry;
  entry[axis] = plane;
  if (!(distance >= 0) || !bounds_.contains(entry)) return std::nullopt;
  return CausticLight::CausticLightSample{toEntry, distance,
                                          (1 - fresnel.getReflectance()) * cosIncident / toEntry.dot(normal)};
}

SideCaustics::FinalSegment SideCaustics::traceReflections(const Ray& ray, ReflectionMask reflections) const {
  FinalSegment segment{ray, 0, 1};
  const auto getPlaneDistance = [&](int axis) {
    return reflections[axis] ? (getPlaneCoordinate(axis, -sunSigns_[axis]) - segment.ray.origin[axis]) /
                                   segment.ray.direction[axis]
                             : RenderScene::kInfiniteDistance;
  };
  while (reflections.any()) {
    const int axis = getPlaneDistance(0) < getPlaneDistance(1) ? 0 : 1;
    const double distance = getPlaneDistance(axis);
    if (!(distance > 0) || std::isinf(distance) ||
        renderScene_.isOccludedByInstances(segment.ray, distance)) {
      return {ray, 0, 0};
    }
    segment = {
        {segment.ray.at(distance), reflectDirection(segment.ray.direction, ReflectionMask().set(axis))},
        segment.pathLength + distance,
        segment.throughput * Fresnel(std::abs(segment.ray.direction[axis]), 1 / ior_).getReflectance()};
    reflections.reset(axis);
  }
  return segment;
}

/// Returns the axis of `hit` if it is on a side that faces the sun (`sunwardSign` = 1) or faces away (-1).
std::optional<int> SideCaustics::findSideAxis(const SurfaceInteraction& hit, double sunwardSign) const {
  for (const int axis : {0, 1}) {
    if (!hit.restPosition && hit.normal[axis] * sunSigns_[axis] * sunwardSign > 1 - 1e-9) return axis;
  }
  return std::nullopt;
}

bool SideCaustics::isChainEnd(ReflectionMask reflections, const SurfaceInteraction& hit) const {
  const SpecularChain chain{findSideAxis(hit, 1), reflections};
  return (hit.restPosition || chain.entryAxis) && std::ranges::contains(chains_, chain);
}

std::optional<SideCaustics::ReflectionMask> SideCaustics::appendReflection(
    ReflectionMask reflections, const SurfaceInteraction& hit) const {
  const std::optional<int> axis = findSideAxis(hit, -1);
  if (!axis || reflections[*axis]) return std::nullopt;
  return reflections.set(*axis);
}

}  // namespace tarn
