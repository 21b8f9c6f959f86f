#pragma once

#include "core/scene/scene.h"

// The positions of a scene's wave sources, which the ripple grid must cover.
namespace tarn {

/// Returns the centre of the base of each waterfall that generates ripples.
std::vector<Vec2> getWaterfallImpactPoints(const Scene& scene);
/// Returns the keyframe positions at which actors are in the water. Keyframe times are clamped to
/// `timeRange`.
std::vector<Vec2> getWadingPositions(const Scene& scene, const Eigen::Array2d& timeRange);

/// Returns a grid that covers every waterfall, wading actor and drop, or `nullopt` if the water's grid
/// already does or they are too far apart.
std::optional<GridDomain> fitRippleGrid(const Scene& scene);

}  // namespace tarn
