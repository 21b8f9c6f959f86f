#include "render/material/material_evaluation.h"

#include "core/base/random.h"

namespace tarn {
namespace {

/// Returns planar coordinates in metres. Seen from outside, x runs right and y runs up.
Vec2 projectOnDominantAxis(const SurfacePoint& point) {
  int axis = 0;
  point.normal.cwiseAbs().maxCoeff(&axis);
  const Vec3& p = point.position;
  const double side = std::copysign(1.0, point.normal[axis]);
  if (axis == 2) return {side * p.x(), p.y()};
  return {axis == 0 ? side * p.y() : -side * p.x(), p.z()};
}

void applyPattern(const Material& material, const Vec2& cellCoordinates, BsdfParameters& parameters) {
  const Vec2 cell = cellCoordinates.array().floor();
  const auto column = static_cast<int64_t>(cell.x());
  const auto row = static_cast<int64_t>(cell.y());
  if (material.pattern == Pattern::Checks) {
    if ((column + row) % 2 != 0) parameters.color = material.secondColor;
    return;
  }
  const double jointDistance =
      ((0.5 - ((cellCoordinates - cell).array() - 0.5).abs()) * material.size.array()).minCoeff();
  if (jointDistance < material.grout / 2) {
    parameters = {MaterialType::Diffuse, material.secondColor, 1};
  } else {
    // A thicker glaze saturates the colour rather than just dimming it, and never exceeds white.
    const auto thickness = static_cast<float>(material.variation * (2 * hashToUniform(column, row) - 1));
    parameters.color = (parameters.color * (1 - thickness * (1 - parameters.color))).max(0.0F);
  }
}

}  // namespace

BsdfParameters evaluateMaterial(const Material& material, const SurfacePoint& point) {
  BsdfParameters parameters{material.type, material.color, material.roughness};
  if (material.pattern == Pattern::None && !material.image) return parameters;

  const Vec2 cellCoordinates = projectOnDominantAxis(point).cwiseQuotient(material.size);
  if (material.pattern != Pattern::None) applyPattern(material, cellCoordinates, parameters);
  if (material.image) {
    const Vec2 uv = point.uv.value_or(Vec2(cellCoordinates.x(), -cellCoordinates.y()));
    parameters.color *= material.image->sampleUv(uv, {.x = true, .y = true}).max(0.0F).min(1.0F);
  }
  return parameters;
}

}  // namespace tarn
