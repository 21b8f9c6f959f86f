#include "core/sim/waterfall/particles.h"

#include "core/base/random.h"
#include "core/base/trig.h"
#include "core/kernels/sine.h"

namespace tarn {
namespace {

/// Particle `index` respawns periodically. Each cycle has its own random numbers.
class ParticleCycle {
 public:
  ParticleCycle(int seed, int kind, int index, double cycleCount) {
    cycleCount += hashToUniform(seed, kind, index);
    age_ = cycleCount - std::floor(cycleCount);
    key_ = hashIntegers(seed, kind, index, static_cast<int64_t>(std::floor(cycleCount)));
  }

  /// Returns the normalized age, from 0 to 1.
  [[nodiscard]] double getAge() const { return age_; }
  [[nodiscard]] double getRandom(int dimension) const { return hashToUniform(key_, dimension); }
  [[nodiscard]] Vec2 getRandomDirection(int dimension) const {
    return turnsToDirection(getRandom(dimension));
  }

 private:
  double age_;
  uint64_t key_;
};

/// Returns the fraction of a disc over which the waterfall is not masked.
double computeUnmaskedFraction(const WaterfallMask& mask, const Vec2& center, double radius) {
  const int sampleCount = radius > 0 ? 64 : 1;
  int unmaskedCount = 0;
  for (int n = 0; n < sampleCount; ++n) {
    unmaskedCount += mask.isMasked(appendZ(center + sampleVogelDisc(n, sampleCount, radius), 0)) ? 0 : 1;
  }
  return static_cast<double>(unmaskedCount) / sampleCount;
}

/// Returns a drop's path from where it hits an actor: downhill over the capture, off the edge, and down to
/// the base. Keys are indexed by distance along the path.
Track<Vec3> traceRunoffPath(const WaterfallMask& mask, const Vec2& start, Vec2 direction,
                            double outwardScale) {
  constexpr int kMaxSteps = 256;
  constexpr int kFallSteps = 8;
  constexpr double kMaxSlope = 4;
  const double stepLength = 2 * mask.getWaterfall().capture.getTexelSize().maxCoeff();
  Track<Vec3> path(Vec3::Zero());
  Vec3 position = appendZ(start, mask.sampleOccluderHeight(start));
  double distance = 0;
  path.addKeyframe(0, position);
  const auto appendPoint = [&](const Vec3& next) {
    distance += (next - position).norm();
    position = next;
    path.addKeyframe(distance, position);
  };

  for (int step = 0; step < kMaxSteps; ++step) {
    const auto computeHeightDrop = [&](const Vec2& axis) {
      return mask.sampleOccluderHeight(position.head<2>() - stepLength * axis) -
             mask.sampleOccluderHeight(position.head<2>() + stepLength * axis);
    };
    const Vec2 downhill =
        Vec2(computeHeightDrop(Vec2::UnitX()), computeHeightDrop(Vec2::UnitY())) / (2 * stepLength);
    direction = (direction + downhill).normalized();
    const Vec2 next = position.head<2>() + stepLength * direction;
    const double z = mask.sampleOccluderHeight(next);
    if (z == 0 || std::abs(position.z() - z) > kMaxSlope * stepLength) break;
    appendPoint(appendZ(next, z));
  }
  const Vec3 edge = position;
  for (int step = 1; step <= kFallSteps; ++step) {
    const double progress = static_cast<double>(step) / kFallSteps;
    appendPoint(appendZ(edge.head<2>() + direction * (outwardScale * std::sqrt(edge.z()) * progress),
                        edge.z() * (1 - square(progress))));
  }
  return path;
}

}  // namespace

double Splash::evaluateHeight(const Vec2& offset) const {
  const Eigen::Vector2f noisePosition = (0.55 * offset).cast<float>();
  const double dome = std::sqrt(std::max(0.0, 1 - offset.squaredNorm()));
  return height * dome *
         (0.65 + 0.35 * std::clamp(1.5F * kernels::sampleSineNoise(noisePosition.x() + variant,
                                                                   noisePosition.y() + variant),
                                   -1.0F, 1.0F));
}

std::vector<Splash> generateSplashes(const WaterfallMask& mask, double time) {
  const Waterfall& waterfall = mask.getWaterfall();
  const WaterfallSplashes& settings = waterfall.splashes;
  std::vector<Splash> splashes;
  for (int n = 0; n < settings.count; ++n) {
    const ParticleCycle cycle(waterfall.seed, 0, n, time / settings.period);
    const Vec2 center = waterfall.base.sample((n + cycle.getRandom(0)) / settings.count) +
                        cycle.getRandomDirection(1) * (0.6 * settings.radius * cycle.getRandom(2));
    const double opacity = computeUnmaskedFraction(mask, center, settings.fade);
    const double size = mix(0.55, 1.25, cycle.getRandom(3));
    const double heightFraction = 4 * cycle.getAge() * (1 - cycle.getAge());
    if (opacity == 0) continue;
    splashes.push_back({center, settings.radius * size * mix(0.6, 1.2, cycle.getAge()),
                        settings.height * size * heightFraction * opacity, opacity,
                        static_cast<float>(16 * cycle.getRandom(4))});
  }
  return splashes;
}

std::vector<RunoffDrop> generateRunoffDrops(const WaterfallMask& mask, double time) {
  const Waterfall& waterfall = mask.getWaterfall();
  const double maxPathLength = 1.5 * waterfall.height;
  std::vector<RunoffDrop> drops;
  for (int n = 0; n < waterfall.shedding.count; ++n) {
    const ParticleCycle cycle(waterfall.seed, 1, n, time * waterfall.appearance.speed / maxPathLength);
    const Vec2 start = waterfall.base.sample(cycle.getRandom(0));
    const double occluderHeight = mask.sampleOccluderHeight(start);
    if (occluderHeight == 0 || occluderHeight == waterfall.height) continue;

    const Track<Vec3> path =
        traceRunoffPath(mask, start, cycle.getRandomDirection(1), mix(0.08, 0.3, cycle.getRandom(2)));
    const double radius = waterfall.shedding.radius * mix(0.5, 1.4, cycle.getRandom(3));
    const double pathDistance = cycle.getAge() * maxPathLength;
    if (pathDistance < path.getKeyframes().back().time) {
      drops.push_back({path.evaluate(pathDistance), path.evaluate(pathDistance - 8 * radius), radius});
    }
  }
  return drops;
}

}  // namespace tarn
