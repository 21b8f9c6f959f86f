#include "core/sim/depth_camera.h"

#include <limits>

#include "core/kernels/capture.h"

namespace tarn {
namespace {

constexpr double kMissDepth = std::numeric_limits<double>::infinity();

/// `velocity` maps a local point of the shape to its world-space velocity.
CaptureShape toCameraShape(double top, const Transform& toLocal,
                           const Eigen::Matrix<double, 3, 4>& velocity) {
  return {.origin = toKernelVector(toLocal * Vec3(0, 0, top)),
          .perX = toKernelVector(toLocal.linear().col(0)),
          .perY = toKernelVector(toLocal.linear().col(1)),
          .direction = toKernelVector(-toLocal.linear().col(2)),
          .velocity = toKernelVector(velocity.col(3)),
          .axisVelocities = {toKernelVector(velocity.col(0)), toKernelVector(velocity.col(1)),
                             toKernelVector(velocity.col(2))},
          .speed = velocity.col(3).norm(),
          .isRotating = !velocity.leftCols<3>().isZero(0)};
}

/// Extends `depthTile.rows` to include `rows`, filling the added rows with misses.
void extendRows(DepthTile& depthTile, Range rows) {
  const auto fillWithMisses = [&](ptrdiff_t begin, ptrdiff_t end) {
    if (begin >= end) return;
    std::fill_n(depthTile.depths.values.begin() + begin * kTileSide, (end - begin) * kTileSide, kMissDepth);
    std::fill_n(depthTile.speeds.values.begin() + begin * kTileSide, (end - begin) * kTileSide, 0);
  };
  if (rows.begin >= rows.end) return;
  if (depthTile.rows.begin == depthTile.rows.end) depthTile.rows = {rows.begin, rows.begin};
  fillWithMisses(rows.begin, depthTile.rows.begin);
  fillWithMisses(depthTile.rows.end, rows.end);
  depthTile.rows = {std::min(rows.begin, depthTile.rows.begin), std::max(rows.end, depthTile.rows.end)};
}

Vec3 toVec3(const Vector<double>& v) { return {v.x, v.y, v.z}; }

double intersectShape(const DepthCamera::CapturedShape& captured, const Vector<double>& origin) {
  return captured.shape.findHitDistance({toVec3(origin), toVec3(captured.cameraShape.direction)})
      .value_or(kMissDepth);
}

/// With A the local-to-world transform and x a vertex, `A x - A' x'` is the rigid term `(A - A') x` plus the
/// deformation term `A' (x - x')`, which this computes.
std::vector<Vec3> computeDeformationVelocities(const ShapeInstance& current, const ShapeInstance& previous,
                                               double inverseTimeStep) {
  if (current.shape.getMesh() == previous.shape.getMesh()) return {};
  const auto& positions = current.shape.getMesh()->getTriangles().positions;
  const auto& previousPositions = previous.shape.getMesh()->getTriangles().positions;
  const Mat3 toVelocity = previous.toWorld.linear() * inverseTimeStep;
  std::vector<Vec3> velocities(positions.size());
  for (size_t n = 0; n < velocities.size(); ++n) {
    velocities[n] = toVelocity * (positions[n] - previousPositions[n]).cast<double>();
  }
  return velocities;
}

/// Returns the shape with the surface velocity at the hit point. An interior point takes the velocity of the
/// nearest surface point.
CaptureShape applyDeformationVelocity(const DepthCamera::CapturedShape& captured,
                                      const Vector<double>& origin, double depth) {
  CaptureShape cameraShape = captured.cameraShape;
  if (captured.deformationVelocities.empty() || depth == kMissDepth) return cameraShape;
  const Mesh& mesh = *captured.shape.getMesh();
  const Vec3 hit = toVec3(origin) + depth * toVec3(cameraShape.direction);
  if (const auto surfacePoint = mesh.findNearestPoint(hit, mesh.getBounds().diagonal().norm())) {
    const Vec3 velocity = toVec3(cameraShape.velocity) +
                          mesh.interpolateAttribute(captured.deformationVelocities, *surfacePoint);
    cameraShape.velocity = toKernelVector(velocity);
    cameraShape.speed = velocity.norm();
  }
  return cameraShape;
}

}  // namespace

DepthCamera::DepthCamera(const Scene& scene, double top, double range, bool (*isCaptured)(const Actor&))
    : top_(top), range_(range) {
  std::vector<const Actor*> staticActors;
  for (const Actor& actor : scene.actors) {
    if (actor.visible && isCaptured(actor)) (actor.isAnimated() ? animated_ : staticActors).push_back(&actor);
  }
  staticShapes_ = collectShapes(staticActors, ActorPoses(scene.actors, 0), ActorPoses(scene.actors, 0));
}

std::vector<DepthCamera::CapturedShape> DepthCamera::collectShapes(const std::vector<const Actor*>& actors,
                                                                   const ActorPoses& current,
                                                                   const ActorPoses& previous) const {
  const double inverseTimeStep =
      current.getTime() > previous.getTime() ? 1 / (current.getTime() - previous.getTime()) : 0;
  std::vector<CapturedShape> shapes;
  shapes.reserve(actors.size());
  std::vector<ShapeInstance> instances;
  std::vector<ShapeInstance> previousInstances;
  for (const Actor* actor : actors) {
    if (!actor->isPresent(current.getTime())) continue;
    current.poseActor(*actor, instances);
    previousInstances.clear();
    for (size_t n = 0; n < instances.size(); ++n) {
      const Box3 bounds = instances[n].computeBounds();
      if (bounds.min().z() > top_ || bounds.max().z() < top_ - range_) continue;
      if (previousInstances.empty()) previous.poseActor(*actor, previousInstances);
      const Transform& toWorld = instances[n].toWorld;
      shapes.push_back(
          {instances[n].shape,
           toCameraShape(top_, toWorld.inverse(),
                         (toWorld.matrix() - previousInstances[n].toWorld.matrix()) * inverseTimeStep),
           {bounds.min().head<2>(), bounds.max().head<2>()},
           computeDeformationVelocities(instances[n], previousInstances[n], inverseTimeStep)});
    }
  }
  return shapes;
}

DepthTile DepthCamera::View::traceTile(const Kernels& kernels, const GridDomain& grid, const TexelRect& tile,
                                       std::span<const int> indices) const {
  DepthTile depthTile;
  depthTile.rows = {0, 0};
  const TileCenters centers(grid, tile);

  for (const int index : indices) {
    const CapturedShape& captured = (*this)[index];
    const TexelRect covered = tile & grid.getCoveringRect(captured.footprint);
    const TexelRect localRect{covered.begin - tile.begin, covered.end - tile.begin};
    extendRows(depthTile, {localRect.begin.y(), localRect.end.y()});
    if (captured.shape.getMesh() != nullptr) {
      forEachTexel(localRect, [&](int i, int j) {
        const Vector<double> origin =
            kernels::computeRayOrigin(captured.cameraShape, centers.xs[i], centers.ys[j]);
        const double depth = intersectShape(captured, origin);
        kernels::storeNearestHit(applyDeformationVelocity(captured, origin, depth), origin, depth,
                                 &depthTile.depths(i, j), &depthTile.speeds(i, j));
      });
      continue;
    }
    const auto* cuboid = std::get_if<Cuboid>(&captured.shape.getGeometry());
    const RoundConeParameters cone = cuboid == nullptr
                                         ? std::get<RoundCone>(captured.shape.getGeometry()).getParameters()
                                         : RoundConeParameters();
    kernels.captureSolid({.shape = &captured.cameraShape,
                          .cone = cuboid == nullptr ? &cone : nullptr,
                          .halfSize = toKernelVector(cuboid == nullptr ? Vec3::Zero() : cuboid->halfSize),
                          .xs = centers.xs.data(),
                          .ys = centers.ys.data(),
                          .columns = {localRect.begin.x(), localRect.end.x()},
                          .rows = {localRect.begin.y(), localRect.end.y()},
                          .depths = depthTile.depths.values.data(),
                          .speeds = depthTile.speeds.values.data()});
  }
  return depthTile;
}

double DepthCamera::View::traceDepth(const Vec2& point) const {
  double depth = kMissDepth;
  for (int n = 0; n < getShapeCount(); ++n) {
    const CapturedShape& captured = (*this)[n];
    if (captured.footprint.contains(point)) {
      depth = std::min(depth, intersectShape(captured, kernels::computeRayOrigin(captured.cameraShape,
                                                                                 point.x(), point.y())));
    }
  }
  return depth;
}

void DepthCamera::View::forEachHit(const Kernels& kernels, const GridDomain& grid, const TexelRect& area,
                                   const std::function<void(int, int, double)>& visit) const {
  TileBins bins(grid.resolution);
  for (int n = 0; n < getShapeCount(); ++n) bins.add(n, area & grid.getCoveringRect((*this)[n].footprint));
  std::move(bins).forEachTile([&](const Tile& tile) {
    const DepthTile depthTile = traceTile(kernels, grid, tile.rect, tile.items[0]);
    const TexelRect validRect{tile.rect.begin + Size2(0, depthTile.rows.begin),
                              tile.rect.begin + Size2(kTileSide, depthTile.rows.end)};
    forEachTexel(area & validRect, [&](int i, int j) {
      if (depthTile.depths(i, j) < kMissDepth) visit(i, j, depthTile.depths(i, j));
    });
  });
}

}  // namespace tarn
