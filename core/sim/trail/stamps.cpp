#include "core/sim/trail/stamps.h"

#include "core/kernels/brush.h"
#include "core/scene/character.h"

namespace tarn {

Vec2 getTrailScroll(const Scene& scene, int64_t step) {
  const TrailSettings& trail = scene.trail;
  if (!trail.follow) return Vec2::Zero();
  const Vec2 target = scene.getTargetPosition(*trail.follow, scene.time.getStepTime(step)).head<2>();
  return trail.snap ? trail.grid.computeScrollOffset(target)
                    : Vec2((target - trail.grid.center).cwiseQuotient(trail.grid.getTexelSize()));
}

GridDomain getTrailWindow(const Scene& scene, int64_t step) {
  return scene.trail.grid.translateByTexels(getTrailScroll(scene, step));
}

std::vector<Stamp> collectStamps(const Scene& scene, const StepPoses& poses) {
  constexpr double kFootRadius = 0.12;
  const GridDomain window = getTrailWindow(scene, poses.step);
  std::vector<Stamp> stamps;
  std::vector<ShapeInstance> instances;
  for (const Actor& actor : scene.actors) {
    if (!actor.interacts || !actor.isPresent(poses.current.getTime())) continue;
    const Transform root = poses.current.getWorldTransform(actor);
    const Vec2 center = root.translation().head<2>();
    if (!window.contains(center)) continue;

    const bool hasFeet = actor.character && actor.character->hasFeet();
    double radius = actor.trail.radius.value_or(kFootRadius);
    if (!actor.trail.radius && !hasFeet) {
      poseShapes(actor, poses.current.getTime(), Transform(root.linear()), instances);
      radius = computeUnionBounds(instances).sizes().head<2>().maxCoeff() / 2;
    }
    const Brush& brush = actor.trail.brush ? *actor.trail.brush : scene.trail.brush;
    const Vec2 forward = root.linear().col(0).head<2>();
    const bool isOriented = brush.shape == Brush::Shape::Image && !forward.isZero();
    if (radius <= 0) continue;
    Stamp stamp{center, radius, isOriented ? forward.normalized() : Vec2::UnitX(), &brush, actor.trail.value};
    if (!hasFeet) {
      stamps.push_back(stamp);
      continue;
    }
    for (const Vec3& foot : actor.character->getPlantedFeet(poses.current.getTime())) {
      stamp.center = (root * foot).head<2>();
      stamps.push_back(stamp);
    }
  }
  return stamps;
}

TileBins binStamps(const std::vector<Stamp>& stamps, const GridDomain& grid) {
  TileBins bins(grid.resolution);
  for (int n = 0; n < std::ssize(stamps); ++n) bins.add(n, stamps[n].getTexelRect(grid));
  return bins;
}

StampCoverage computeStampCoverage(const Kernels& kernels, const std::vector<Stamp>& stamps,
                                   std::span<const int> indices, const GridDomain& grid,
                                   const TexelRect& tile) {
  StampCoverage coverage;
  coverage.strengths.values.fill(0);
  const TileCenters centers(grid, tile);
  for (const int index : indices) {
    const Stamp& stamp = stamps[index];
    const TexelRect covered = tile & stamp.getTexelRect(grid);
    if (stamp.brush->shape == Brush::Shape::Image) {
      forEachTexel(covered, [&](int i, int j) {
        kernels::storeMaxStrength<double>(stamp.evaluateStrength(centers(i, j)), index,
                                          &coverage.strengths(i, j), &coverage.stampIndices(i, j));
      });
      continue;
    }
    TileCenters normalizedCenters = centers;
    for (double& x : normalizedCenters.xs) x = (x - stamp.center.x()) / stamp.radius;
    for (double& y : normalizedCenters.ys) y = (y - stamp.center.y()) / stamp.radius;
    kernels.drawRoundStamp({.shape = stamp.brush->shape,
                            .xs = normalizedCenters.xs.data(),
                            .ys = normalizedCenters.ys.data(),
                            .columns = {covered.begin.x() - tile.begin.x(), covered.end.x() - tile.begin.x()},
                            .rows = {covered.begin.y() - tile.begin.y(), covered.end.y() - tile.begin.y()},
                            .index = static_cast<double>(index),
                            .strengths = coverage.strengths.values.data(),
                            .stampIndices = coverage.stampIndices.values.data()});
  }
  return coverage;
}

}  // namespace tarn
