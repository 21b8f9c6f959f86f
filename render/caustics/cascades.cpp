#include "render/caustics/cascades.h"

#include "core/sim/ripple/ripples.h"
#include "render/scene/camera.h"

namespace tarn {
namespace {

constexpr double kMaxBeamsPerAxis = 1'200;

/// Returns the largest beam spacing that still resolves the surface, or infinity if the surface is flat.
double computeMaxBeamSpacing(const Scene& scene) {
  constexpr double kBeamsPerWave = 16;
  double spacing = canRipple(scene) ? scene.ripple.grid.getTexelSize().minCoeff() : HUGE_VAL;
  for (const Wave& wave : scene.water.waves) spacing = std::min(spacing, wave.wavelength / kBeamsPerWave);
  for (const NormalMap& map : scene.water.normalMaps) {
    spacing = std::min(spacing, map.size / map.slopes->size().minCoeff());
  }
  return spacing;
}

/// Returns the view's width near where it first intersects the water. Takes the minimum along the camera's
/// path, as a varying beam spacing would flicker.
double computeViewWidth(const Scene& scene) {
  const auto computeWidth = [&](double time) {
    const Camera camera(scene, time);
    const Vec3& position = camera.getWorldPosition();
    const double distance = std::min((scene.camera.lookAt.evaluate(time) - position).norm(),
                                     4 * std::abs(position.z() - scene.water.level) + 2);
    return std::max(distance, 1.0) * camera.getPixelAngle() * scene.render.size.x();
  };
  double width = computeWidth(scene.time.start);
  for (const auto& key : scene.camera.position.getKeyframes()) {
    width = std::min(width, computeWidth(key.time));
  }
  return width;
}

/// Covers `area`, snapped to the lattice of `spacing` through the water's centre.
CausticCascade createCascade(const Box2& area, double spacing, bool hasDetail) {
  const Eigen::Array2d first = (area.min().array() / spacing).floor();
  return {first * spacing, spacing, (area.sizes().array() / spacing).ceil().cast<int>() + 2, hasDetail};
}

/// Includes padding for the cascade fade and for displaced light.
Box2 getPaddedWaterBounds(const Scene& scene) {
  const Vec2 halfSize = scene.water.grid.size * (0.5 + 2.5 * kCascadeFadeFraction) +
                        Vec2::Constant(computeMaxDisplacement(scene.water.waves).x());
  return {-halfSize, halfSize};
}

}  // namespace

std::vector<CausticCascade> createViewCascades(const Scene& scene, double time, Side side) {
  constexpr double kMinSpacing = 0.004;  // The sun blurs anything finer within half a metre.
  const double maxSpacing = computeMaxBeamSpacing(scene);
  if (std::isinf(maxSpacing)) return {};
  const double viewWidth = computeViewWidth(scene);
  const double pixelSize = viewWidth / scene.render.size.x();
  double width = 2 * viewWidth;
  const Box2 water = getPaddedWaterBounds(scene);
  const bool fitsOneCascade = !scene.water.endless && water.sizes().maxCoeff() < 1.5 * width;
  if (fitsOneCascade) width = std::sqrt(water.volume());
  // Reflected caustics are dim, and diverge quickly.
  const double targetSpacing =
      std::max(std::min(maxSpacing, std::max(pixelSize, kMinSpacing)), pixelSize / 2) *
      (side == Side::Above ? 2 : 1);
  double spacing = std::max(targetSpacing, width / kMaxBeamsPerAxis) / scene.caustics.detail;
  if (fitsOneCascade) return {createCascade(water, spacing, /*hasDetail=*/true)};

  const Vec2 camera = scene.camera.position.evaluate(time).head<2>() - scene.water.grid.center;
  const Vec2 toTarget = scene.camera.lookAt.evaluate(time).head<2>() - scene.water.grid.center - camera;
  double maxWavelength = 0;
  for (const Wave& wave : scene.water.waves) maxWavelength = std::max(maxWavelength, wave.wavelength);
  std::vector<CausticCascade> cascades;
  for (; cascades.empty() || (cascades.size() < 3 && maxWavelength > 6 * spacing); width *= 3, spacing *= 4) {
    const Vec2 center = camera + toTarget * std::min(1.0, 0.4 * width / std::max(toTarget.norm(), 1e-9));
    cascades.push_back(createCascade({center - Vec2::Constant(width / 2), center + Vec2::Constant(width / 2)},
                                     spacing, cascades.empty()));
  }
  return cascades;
}

CausticCascade createBakeCascade(const Scene& scene) {
  const Box2 water = getPaddedWaterBounds(scene);
  const double texelSize =
      (scene.water.grid.size.array() / scene.caustics.getResolution(scene.water.grid).cast<double>())
          .minCoeff();
  const double spacing = std::max(std::min(texelSize, computeMaxBeamSpacing(scene)),
                                  water.sizes().maxCoeff() / (2 * kMaxBeamsPerAxis));
  return createCascade(water, spacing / scene.caustics.detail, /*hasDetail=*/true);
}

double estimateCausticMemory(const Scene& scene) {
  constexpr double kBytesPerBeam = 48 + 11 * 16;  // One vertex, and one texel of each finer slice.
  if (scene.caustics.method == CausticMethod::Unbiased) return 0;
  double beamCount = 0;
  for (const Side side : {Side::Below, Side::Above}) {
    for (const CausticCascade& cascade : createViewCascades(scene, scene.time.start, side)) {
      beamCount += cascade.vertexCount.cast<double>().prod();
    }
  }
  return kBytesPerBeam * beamCount;
}

double estimateCausticBakeMemory(const Scene& scene) {
  constexpr double kBytesPerBeam = 48 + 16;
  return kBytesPerBeam * createBakeCascade(scene).vertexCount.cast<double>().prod() +
         estimateGridBytes(scene.caustics.getResolution(scene.water.grid));
}

}  // namespace tarn
