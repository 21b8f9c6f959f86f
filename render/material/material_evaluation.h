#pragma once

#include "core/geometry/mesh.h"
#include "render/material/scattering.h"

namespace tarn {

/// Returns the BSDF parameters of `material` at `point`. Patterns, and images on a surface without UVs, are
/// projected along the dominant local axis of the normal.
BsdfParameters evaluateMaterial(const Material& material, const SurfacePoint& point);

}  // namespace tarn
