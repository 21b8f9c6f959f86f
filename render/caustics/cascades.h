#pragma once

#include "render/caustics/beams.h"

// Placement of caustic cascades. Beam spacing is the same in every frame, and beams snap to one lattice as a
// cascade moves, to avoid flicker.
namespace tarn {

/// Returns a fine cascade around the camera's target, then coarser cascades of the waves alone. Empty for
/// flat water.
std::vector<CausticCascade> createViewCascades(const Scene& scene, double time, Side side);

/// Returns the cascade for baking a texture of the whole water.
CausticCascade createBakeCascade(const Scene& scene);

/// These return upper bounds in bytes, for a frame and for the baked texture.
double estimateCausticMemory(const Scene& scene);
double estimateCausticBakeMemory(const Scene& scene);

}  // namespace tarn
