#include "core/sim/surface/hull.h"

#include "core/base/grid_domain.h"
#include "core/base/trig.h"

namespace tarn {
namespace {

constexpr int kColumnsPerAxis = 12;

std::vector<Hull::Column> buildColumns(const ShapeInstance& instance, const GridDomain& grid) {
  const Box3 bounds = instance.computeBounds();
  const double margin = bounds.sizes().z();
  const Transform toLocal = instance.toWorld.inverse();
  std::vector<Hull::Column> columns;
  for (int n = 0; n < square(kColumnsPerAxis); ++n) {
    const Vec2 position = grid.getTexelCenter(n % kColumnsPerAxis, n / kColumnsPerAxis);
    const auto traceSurfaceZ = [&](double z, double directionZ) {
      return z + directionZ *
                     instance.shape
                         .findHitDistance(
                             Ray{appendZ(position, z), directionZ * Vec3::UnitZ()}.applyTransform(toLocal))
                         .value_or(NAN);
    };
    const double bottom = traceSurfaceZ(bounds.min().z() - margin, 1);
    double top = traceSurfaceZ(bounds.max().z() + margin, -1);
    // An open hull has zero thickness here, and displaces water up to its top edge.
    if (instance.shape.getMesh() != nullptr && top - bottom < 1e-4 * margin) top = bounds.max().z();
    if (top > bottom) columns.push_back({appendZ(position, bottom), top - bottom});
  }
  return columns;
}

}  // namespace

Hull::Hull(const Shape& shape, const Vec2& degrees, const Buoyancy& buoyancy) {
  const ShapeInstance instance{shape, Transform(createEulerRotation(appendZ(degrees, 0)))};
  const Box3 bounds = instance.computeBounds();
  const GridDomain grid{bounds.center().head<2>(), bounds.sizes().head<2>(),
                        Size2::Constant(kColumnsPerAxis)};
  columns = buildColumns(instance, grid);
  columnArea = grid.getTexelSize().prod();
  if (columns.empty()) return;

  const auto integrateColumns = [&](auto term) {
    auto total = term(columns.front());
    for (size_t n = 1; n < columns.size(); ++n) total += term(columns[n]);
    return decltype(total)(total * columnArea);
  };
  const auto getSubmergedLength = [&](const Column& column) {
    return std::clamp(waterline - column.bottom.z(), 0.0, column.height);
  };
  const double volume = integrateColumns([](const Column& column) { return column.height; });
  mass = buoyancy.density * volume;

  waterline = bounds.center().z();
  double stepSize = bounds.sizes().z() / 4;
  for (int iteration = 0; iteration < 52; ++iteration, stepSize /= 2) {
    waterline += integrateColumns(getSubmergedLength) < mass ? stepSize : -stepSize;
  }

  // With the centre of mass under the centre of buoyancy, the body lies level and is always self-righting.
  const double centerOfMassDrop = 0.1 * bounds.sizes().z() + buoyancy.ballast;
  centerOfMass =
      integrateColumns([&](const Column& column) -> Vec3 {
        return getSubmergedLength(column) * (column.bottom + getSubmergedLength(column) / 2 * Vec3::UnitZ());
      }) / mass -
      centerOfMassDrop * Vec3::UnitZ();

  const auto isAtWaterline = [&](const Column& column) {
    return getSubmergedLength(column) > 0 && getSubmergedLength(column) < column.height;
  };
  const auto getSquaredLeverArm = [&](const Column& column) -> Vec2 {
    return (column.bottom - centerOfMass).head<2>().reverse().cwiseAbs2();
  };
  waterlineArea = integrateColumns([&](const Column& column) { return isAtWaterline(column) ? 1.0 : 0.0; });
  rightingMoment = integrateColumns([&](const Column& column) -> Vec2 {
                     return isAtWaterline(column) ? getSquaredLeverArm(column) : Vec2::Zero();
                   }).array() +
                   mass * centerOfMassDrop;
  inertia = buoyancy.density * integrateColumns([&](const Column& column) -> Vec2 {
              const double heightOffset = column.bottom.z() + column.height / 2 - centerOfMass.z();
              return column.height *
                     (getSquaredLeverArm(column).array() + square(heightOffset) + square(column.height) / 12);
            });
}

}  // namespace tarn
