#pragma once

#include <functional>

#include "core/scene/waterfall.h"

namespace tarn {

/// Calls `visit(i, j, point)` in parallel for each texel of the waterfall's UV square that its surface
/// covers. Overlapping triangles are visited in index order.
void forEachUvTexel(const Waterfall& waterfall,
                    const std::function<void(int, int, const SurfacePoint&)>& visit);

}  // namespace tarn
