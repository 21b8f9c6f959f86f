#include "core/scene/ripple_domain.h"

#include "core/scene/terrain.h"

namespace tarn {

std::vector<Vec2> getWaterfallImpactPoints(const Scene& scene) {
  std::vector<Vec2> positions;
  for (const Waterfall& waterfall : scene.waterfalls) {
    if (waterfall.isTouchingWater(scene.water.level) && waterfall.impact.rate > 0) {
      positions.emplace_back(waterfall.position.head<2>());
    }
  }
  return positions;
}

std::vector<Vec2> getWadingPositions(const Scene& scene, const Eigen::Array2d& timeRange) {
  constexpr double kMaxWadingOffset = 1;  // Metres between the actor's origin and the water level.
  std::vector<Vec2> positions;
  for (const Actor& actor : scene.actors) {
    if (!scene.ripple.capture.enabled || !actor.visible || !actor.interacts || actor.parent) continue;
    for (const auto& key : actor.position.getKeyframes()) {
      const Vec3 position = actor.position.evaluate(std::clamp(key.time, timeRange[0], timeRange[1]));
      const bool isAshore =
          scene.terrain && scene.terrain->sampleHeight(position.head<2>()) > scene.water.level;
      if (std::abs(position.z() - scene.water.level) < kMaxWadingOffset && !isAshore) {
        positions.emplace_back(position.head<2>());
      }
    }
  }
  return positions;
}

std::optional<GridDomain> fitRippleGrid(const Scene& scene) {
  constexpr double kMinTexelSize = 1.0 / 64;
  constexpr double kMaxResolution = 512;  // Per side. Beyond this, the texel size grows.
  constexpr double kMaxExtent = 64;       // Metres. Beyond this, texels cannot resolve a wake.
  const GridDomain& waterGrid = scene.water.grid;
  // Uses every keyframe, so that the grid is independent of the frame count.
  std::vector<Vec2> positions = getWadingPositions(scene, {-HUGE_VAL, HUGE_VAL});
  std::ranges::copy(getWaterfallImpactPoints(scene), std::back_inserter(positions));
  for (const Drop& drop : scene.ripple.drops) positions.push_back(drop.position);
  const auto isCovered = [&](const Vec2& position) { return waterGrid.contains(position); };
  if (std::ranges::all_of(positions, isCovered)) return std::nullopt;

  Box2 box;
  for (const Vec2& position : positions) box.extend(position);
  double padding = 6;  // Metres, for ripples to spread into.
  for (const Waterfall& waterfall : scene.waterfalls) padding = std::max(padding, waterfall.width + 4);
  const Eigen::Array2d extent = box.sizes().array() + padding;
  if (extent.maxCoeff() > kMaxExtent) return std::nullopt;
  const double texelSize = std::max(kMinTexelSize, std::ceil(extent.maxCoeff()) / kMaxResolution);
  const Eigen::Array2d resolution = (extent / texelSize).ceil();
  return GridDomain{box.center(), resolution * texelSize, resolution.cast<int>()};
}

}  // namespace tarn
