#include "core/sim/grass/grass_generator.h"

#include "core/base/noise.h"
#include "core/base/trig.h"
#include "core/sim/tiles.h"
#include "core/sim/trail/ground.h"

namespace tarn {
namespace {

/// A blade narrows before it is culled, while the density fraction falls by this factor.
constexpr double kWidthFadeRatio = 1.3;

GridDomain createCellGrid(const GridDomain& field, double density, double pointsPerCell) {
  const Eigen::Array2d count = (field.size.array() * std::sqrt(density / pointsPerCell)).ceil();
  return {field.center, field.size, count.cast<int>()};
}

const CardSettings* findCardSettings(GrassType type, const GrassSettings& grass) {
  return type == GrassType::Cards && grass.cards ? &*grass.cards : nullptr;
}

}  // namespace

GrassGenerator::GrassGenerator(const Scene& scene, GrassType type, Vec3 eye)
    : grass_(*scene.grass),
      scene_(scene),
      cards_(findCardSettings(type, grass_)),
      eye_(std::move(eye)),
      density_(cards_ != nullptr ? cards_->density : grass_.density),
      drawDistance_(cards_ != nullptr ? cards_->dissolve.range[1] : grass_.reach.value_or(HUGE_VAL)),
      // Distant blade cells keep only a few of their points.
      cells_(createCellGrid(grass_.grid, density_, cards_ != nullptr ? 256 : 8192)) {}

Box2 GrassGenerator::getCellBounds(const Size2& cell) const {
  const Vec2 center = cells_.getTexelCenter(cell.x(), cell.y());
  return {center - cells_.getTexelSize() / 2, center + cells_.getTexelSize() / 2};
}

std::vector<Size2> GrassGenerator::findCellsInRange() const {
  std::vector<Size2> cells;
  forEachTexel(cells_.getCoveringRect(eye_.head<2>(), drawDistance_), [&](int i, int j) {
    if (getCellBounds({i, j}).exteriorDistance(eye_.head<2>()) < drawDistance_) cells.emplace_back(i, j);
  });
  return cells;
}

bool GrassGenerator::isUnderSnow(const Vec2& point, double random) const {
  const std::optional<SnowSettings>& snow = scene_.snow;
  if (!snow) return false;
  const double ground = getSnowBaseHeight(scene_, *snow, point);
  return ground + computeInitialSnowDepth(scene_, point) >
         std::max(ground, grass_.sampleGroundHeight(point)) + 0.5 * snow->depth * square(random);
}

/// Points follow Roberts' R2 sequence, so that any prefix is evenly distributed. Jitter hides the sequence's
/// lattice.
template <class Grow>
void GrassGenerator::scatterPoints(const Size2& cell, double fraction, Grow emit) const {
  const Eigen::Array2d stride(0.7548776662466927, 0.5698402909980532);
  const uint64_t cellSeed = hashIntegers(grass_.seed, cell.x(), cell.y(), cards_ != nullptr);
  const Eigen::Array2d start(hashToUniform(cellSeed, -1), hashToUniform(cellSeed, -2));
  const Box2 area = getCellBounds(cell);
  const double count = density_ * area.volume();
  const double countDither = hashToUniform(cellSeed, -3);  // Rounds the count up or down.
  for (int n = 0; n + countDither < count * std::min(1.0, fraction); ++n) {
    const uint64_t seed = hashIntegers(cellSeed, n);
    const Eigen::Array2d jitter(hashToUniform(seed, 0), hashToUniform(seed, 1));
    const Eigen::Array2d unitPosition = start + n * stride + jitter / std::sqrt(n + 1.0);
    const Vec2 point = area.min().array() + (unitPosition - unitPosition.floor()) * area.sizes().array();
    if (hashToUniform(seed, 2) >= grass_.computeProbability(point) ||
        isUnderSnow(point, hashToUniform(seed, 3))) {
      continue;
    }
    emit(appendZ(point, grass_.sampleGroundHeight(point)), (n + countDither) / count, seed);
  }
}

std::optional<GrassInstance> GrassGenerator::createBlade(const Vec3& root, double rank, uint64_t seed) const {
  // Fewer and wider with distance, after Cook and others, "Stochastic Simplification of Aggregate Detail",
  // 2007.
  const double distance = (root - eye_).norm();
  const double densityFraction = grass_.computeDensityFraction(distance);
  const double widthFade = std::min(1.0, (kWidthFadeRatio - rank / densityFraction) / (kWidthFadeRatio - 1));
  const double distanceFade = grass_.reach ? smoothstep(drawDistance_, 0.6 * drawDistance_, distance) : 1;
  const Vec2 point = root.head<2>();
  const double heightScale = grass_.sampleHeightScale(point);
  if (widthFade <= 0 || distanceFade * heightScale == 0) return std::nullopt;

  const auto getRandom = [&](int dimension) { return hashToUniform(seed, 4 + dimension); };
  const double heightNoise = sampleFractalNoise(point / (3 * grass_.height), grass_.seed, 2);
  const auto shade = static_cast<float>(mix(1.25, 0.7, heightNoise) * mix(0.8, 1.2, getRandom(0)));
  const Vec2 widthAxis = turnsToDirection(getRandom(1));
  return GrassInstance{.root = root,
                       .height = grass_.height * heightScale * distanceFade * mix(0.6, 1.3, heightNoise) *
                                 mix(0.6, 1.25, getRandom(2)),
                       .width = grass_.width * widthFade / std::sqrt(densityFraction),
                       .widthAxis = widthAxis,
                       .lean = Vec2(-widthAxis.y(), widthAxis.x()) * mix(4.0, 48.0, square(getRandom(3))),
                       .phase = getRandom(4),
                       .tint = grass_.colorMap.sample(grass_.grid, point),
                       .tipTint = Rgb(square(shade), shade, shade)};
}

std::optional<GrassInstance> GrassGenerator::createCard(const Vec3& root, uint64_t seed) const {
  const Vec2 point = root.head<2>();
  const auto getRandom = [&](int dimension) { return hashToUniform(seed, 4 + dimension); };
  const double size = cards_->size * grass_.sampleHeightScale(point) * mix(0.7, 1.2, getRandom(0));
  if ((root - eye_).norm() >= drawDistance_ || size == 0) return std::nullopt;
  // Each atlas tile has its own noise; the tile with the highest value at this point is selected.
  int tile = 0;
  double bestScore = 0;
  for (int n = 0; n < cards_->atlas->getTileCount(); ++n) {
    const double score = mix(hashToUniform(seed, n, 1),
                             sampleValueNoise(point / (6 * cards_->size), grass_.seed + n), cards_->patches);
    if (score > bestScore) std::tie(bestScore, tile) = std::pair(score, n);
  }
  return GrassInstance{.root = root,
                       .height = size,
                       .width = size,
                       .widthAxis = turnsToDirection(getRandom(1)),
                       .lean = turnsToDirection(getRandom(2)) * 10 * getRandom(3),
                       .phase = getRandom(4),
                       .tint = grass_.colorMap.sample(grass_.grid, point),
                       .tile = tile};
}

std::vector<GrassInstance> GrassGenerator::generateCell(const Size2& cell) const {
  const double minDistance = getCellBounds(cell).exteriorDistance(eye_.head<2>());
  std::vector<GrassInstance> instances;
  scatterPoints(cell, cards_ != nullptr ? 1 : kWidthFadeRatio * grass_.computeDensityFraction(minDistance),
                [&](const Vec3& root, double rank, uint64_t seed) {
                  if (const auto instance =
                          cards_ != nullptr ? createCard(root, seed) : createBlade(root, rank, seed)) {
                    instances.push_back(*instance);
                  }
                });
  return instances;
}

}  // namespace tarn
