#include "core/sim/fish/swimming.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/trig.h"

namespace tarn {
namespace {

enum class RandomStream : uint8_t { Position, Attributes, Waypoint, Wander };

// Steering is in radians per body length swum, so a school looks the same at any size and speed.
constexpr double kSeparation = 0.55;
constexpr double kAlignment = 1.1;
constexpr double kCohesion = 1.0;
constexpr double kSeeking = 0.35;
constexpr double kWander = 0.25;
constexpr double kFlee = 4;
constexpr double kLevelling = 0.5;
constexpr double kMaxCurvature = 1.6;
constexpr double kMaxPitchSine = 0.5;
constexpr double kAlarmDecaySeconds = 1.2;

/// Returns a random position in open water, in a flat cylinder around `center`. The cylinder widens until a
/// position is accepted.
template <class Accept>
std::optional<Vec3> sampleFreePosition(const FishHabitat& habitat, const Vec3& center, double radius,
                                       double height, uint64_t seed, Accept accept) {
  for (int attempt = 0; attempt < 200; ++attempt) {
    const auto getRandom = [&](int dimension) { return hashToUniform(seed, attempt, dimension); };
    const double searchRadius = radius * std::max(1.0, attempt / 16.0);
    const Vec2 point =
        center.head<2>() + searchRadius * std::sqrt(getRandom(0)) * turnsToDirection(getRandom(1));
    const std::optional<FishHabitat::FreeInterval> column = habitat.findFreeInterval(point);
    if (!column) continue;
    const double low = std::max(column->low, std::min(center.z() - height / 2, column->high - height));
    Vec3 position = appendZ(point, mix(low, std::min(column->high, low + height), getRandom(2)));
    if (accept(position)) return position;
  }
  return std::nullopt;
}

/// Returns the approximate radius of the school as a sphere.
double estimateSchoolRadius(const School& school) {
  double cubeRoot = 1;  // Of the count. `std::cbrt` differs between library versions.
  while (cubeRoot * cubeRoot * cubeRoot < school.count) cubeRoot *= 1.125;
  return 0.55 * school.spacing * cubeRoot;
}

/// Returns a vector of length at most 1. Each fish seeks its own offset from the target, so that the school
/// turns as a unit and does not collapse to a point.
Vec3 computeSeekSteering(const SteeringContext& context, const Vec3& point, double radius) {
  const Vec3 relativePosition = point - context.centroid;
  const Vec3 toTarget =
      context.target + relativePosition * (radius / std::max(radius, relativePosition.norm())) - point;
  return toTarget / std::max(2 * radius, toTarget.norm());
}

/// Returns a vector of length at most 1.
Vec3 computeFleeSteering(const SteeringContext& context, const Vec3& point) {
  Vec3 flee = Vec3::Zero();
  for (const Box3& threat : context.threats) {
    const Vec3 fromThreat = point - point.cwiseMax(threat.min()).cwiseMin(threat.max());
    const double normalizedDistanceSquared = fromThreat.squaredNorm() / square(context.school.fearDistance);
    if (normalizedDistanceSquared < 1) {
      flee += (1 - normalizedDistanceSquared) *
              Vec3(normalizedDistanceSquared > 0 ? fromThreat : point - threat.center()).normalized();
    }
  }
  return flee / std::max(1.0, flee.norm());
}

/// Each fish draws a new wander vector about every two body lengths, with its own phase.
Vec3 computeWanderSteering(const SteeringContext& context, const Fish& fish) {
  const School& school = context.school;
  const double wanderPhase =
      context.time * school.speed / (2 * school.length) + std::numbers::phi * static_cast<double>(fish.index);
  const uint64_t bits = hashIntegers(school.seed, RandomStream::Wander, fish.index,
                                     static_cast<int64_t>(std::floor(wanderPhase)));
  const auto extractComponent = [&](int shift) {
    return static_cast<double>((bits >> shift) & 0xFFFF) * 0x1p-15 - 1;
  };
  return {extractComponent(0), extractComponent(16), extractComponent(32)};
}

Vec3 computeFlockingSteering(const SteeringContext& context, const Fish& fish,
                             const Neighbourhood& neighbourhood) {
  const School& school = context.school;
  Vec3 steering = kCohesion * school.cohesion * neighbourhood.meanOffset +
                  kAlignment * school.alignment * (neighbourhood.meanDirection - fish.direction) -
                  kSeparation * school.separation * neighbourhood.separation +
                  kWander * school.restlessness * computeWanderSteering(context, fish);
  steering.z() = 0.5 * steering.z() - kLevelling * fish.direction.z();
  return steering;
}

void applySteering(const SteeringContext& context, Fish& fish, const Vec3& flocking, const Vec3& external) {
  const School& school = context.school;
  const Vec3 steering = flocking + external;
  const double forwardSteering = steering.cwiseProduct(fish.direction).sum();
  Vec3 curvature = steering - forwardSteering * fish.direction;
  // A fish cannot reverse, so backward steering increases the turn in its current direction.
  if (const double backwardSteering = -external.cwiseProduct(fish.direction).sum(); backwardSteering > 0) {
    const Vec3 left = fish.getLeftAxis();
    curvature += std::copysign(backwardSteering, (external + fish.curvature).cwiseProduct(left).sum()) * left;
  }
  if (const double magnitude = curvature.norm(); magnitude > kMaxCurvature) {
    curvature *= kMaxCurvature / magnitude;
  }

  const double stepLength = fish.speed * context.timeStep / school.length;
  fish.curvature = mix(fish.curvature, curvature, std::min(1.0, 3.5 * stepLength));
  fish.direction += stepLength * fish.curvature;
  fish.direction.z() = std::clamp(fish.direction.z(), -kMaxPitchSine, kMaxPitchSine);
  fish.direction.head<2>() =
      fish.direction.head<2>().normalized() * std::sqrt(1 - square(fish.direction.z()));

  const double speedFactor =
      mix(std::clamp(1 + 0.6 * forwardSteering, 0.6, 1.5), School::kMaxSpeedRatio, fish.alarmLevel);
  fish.speed =
      mix(fish.speed, speedFactor * school.speed, std::min(1.0, (1.5 + 2.5 * fish.alarmLevel) * stepLength));
}

}  // namespace

std::vector<Fish> spawnFish(const School& school, const FishHabitat& habitat, double time) {
  const Vec3 home = school.home.evaluate(time);
  const FishHabitat::FreeInterval column =
      habitat.findFreeInterval(home.head<2>()).value_or(FishHabitat::FreeInterval{home.z(), home.z()});
  const double height = std::min(estimateSchoolRadius(school), column.high - column.low);
  const double radius =
      school.spacing * std::sqrt(0.6 * school.count * school.spacing / (kPi * (height + school.spacing)));
  const auto isFree = [&](const Vec3& position) {
    return habitat.computeAvoidance(position, Vec3::Zero(), habitat.findNearbyObstacles(Box3(position)))
               .distance >= 0;
  };

  std::vector<Fish> spawned(school.count);
  parallelFor(school.count, [&](int n) {
    const auto getRandom = [&](int dimension) {
      return hashToUniform(school.seed, RandomStream::Attributes, n, dimension);
    };
    spawned[n] = {
        .position = sampleFreePosition(habitat, home, radius, height,
                                       hashIntegers(school.seed, RandomStream::Position, n), isFree)
                        .value_or(appendZ(home.head<2>(), std::clamp(home.z(), column.low, column.high))),
        .direction = appendZ(turnsToDirection(school.heading / 360 + 0.15 * (getRandom(0) - 0.5)), 0),
        .curvature = Vec3::Zero(),
        .speed = school.speed,
        .length = school.length * (1 - school.variation * getRandom(1)),
        .phase = getRandom(2),
        .alarmLevel = 0,
        .index = n};
  });
  return spawned;
}

Vec3 computeSchoolTarget(const School& school, const FishHabitat& habitat, double time) {
  if (school.roam == 0) return school.home.evaluate(time);
  const double period = 2.5 * std::max(school.roam, school.length) / school.speed;
  const double segmentIndex = std::floor(time / period);
  const auto getWaypointOffset = [&](double waypoint) -> Vec3 {
    if (waypoint == 0) return Vec3::Zero();
    const Vec3 home = school.home.evaluate(waypoint * period);
    const auto isInRange = [&](const Vec3& position) {
      return (position - home).head<2>().norm() <= school.roam;
    };
    const uint64_t seed = hashIntegers(school.seed, RandomStream::Waypoint, static_cast<int64_t>(waypoint));
    return sampleFreePosition(habitat, home, school.roam, school.roam / 3, seed, isInRange).value_or(home) -
           home;
  };
  return school.home.evaluate(time) + mix(getWaypointOffset(segmentIndex),
                                          getWaypointOffset(segmentIndex + 1),
                                          smoothstep(0.0, 1.0, time / period - segmentIndex));
}

double getTailBeatFrequency(const School& school, const Fish& fish) {
  return school.beat * (0.35 + 0.65 * fish.speed / school.speed);
}

void updateFish(const SteeringContext& context, std::span<Fish> batch,
                std::span<const Neighbourhood> neighbourhoods) {
  const School& school = context.school;
  Box3 bounds;
  for (const Fish& fish : batch) bounds.extend(fish.position);
  const std::vector<const FishHabitat::Obstacle*> nearby = context.habitat.findNearbyObstacles(bounds);
  const double radius = estimateSchoolRadius(school);

  for (size_t n = 0; n < batch.size(); ++n) {
    Fish& fish = batch[n];
    const FishHabitat::Avoidance avoidance =
        context.habitat.computeAvoidance(fish.position, fish.direction, nearby);
    const Vec3 flee = computeFleeSteering(context, fish.position);
    const Vec3 seek = kSeeking * school.seeking * (1 - fish.alarmLevel) *
                      computeSeekSteering(context, fish.position, radius);
    fish.alarmLevel = std::max(
        {0.0, fish.alarmLevel - context.timeStep / kAlarmDecaySeconds, std::min(1.0, 2 * flee.norm())});
    applySteering(context, fish, computeFlockingSteering(context, fish, neighbourhoods[n]),
                  avoidance.steering + kFlee * flee + seek);

    const Vec3 nextPosition = fish.position + fish.speed * context.timeStep * fish.direction;
    const bool isClear = avoidance.distance > 4 * kMaxSubstepLength * school.length;
    fish.position = isClear ? context.habitat.clampToWater(fish.position, nextPosition)
                            : context.habitat.resolveMove(fish.position, nextPosition, nearby);
    fish.phase += getTailBeatFrequency(school, fish) * context.timeStep;
    fish.phase -= std::floor(fish.phase);
  }
}

}  // namespace tarn
