#pragma once

#include "core/scene/fish.h"
#include "core/scene/fish_habitat.h"
#include "core/sim/fish/neighbours.h"

// Fish spawning and steering: Reynolds, "Steering behaviors for autonomous characters", 1999.
namespace tarn {

/// The maximum distance swum in one substep, in body lengths. It is less than a fish's clearance, which
/// prevents tunnelling.
constexpr double kMaxSubstepLength = 0.25;

/// State shared by the fish of one school during one substep.
struct SteeringContext {
  const School& school;
  const FishHabitat& habitat;
  double time;
  double timeStep;
  Vec3 target;
  Vec3 centroid;  ///< Of the school.
  std::vector<Box3> threats;
};

/// Spawns fish at random unobstructed positions around the school's home, with roughly the same direction.
std::vector<Fish> spawnFish(const School& school, const FishHabitat& habitat, double time);

/// Returns the target, which is at the home position at time 0, and interpolates between random waypoints in
/// open water.
Vec3 computeSchoolTarget(const School& school, const FishHabitat& habitat, double time);

void updateFish(const SteeringContext& context, std::span<Fish> batch,
                std::span<const Neighbourhood> neighbourhoods);

/// Returns swim cycles per second.
double getTailBeatFrequency(const School& school, const Fish& fish);

}  // namespace tarn
