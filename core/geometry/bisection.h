#pragma once

#include <array>
#include <vector>

#include "core/base/grid.h"
#include "core/base/grid_domain.h"

// Levels of detail for a height field, by longest-edge bisection of right triangles: Lindstrom and Pascucci,
// "Visualization of Large Terrains Made Easy", 2001. A vertex's error includes those of all its dependent
// vertices, so the two triangles on an edge always split together and the mesh has no cracks.
namespace tarn {

struct TerrainLodCriteria {
  Vec3 eye;
  double maxAngularError;  ///< In radians, as seen from `eye`.
  /// Triangles that overlap this height range keep full resolution, so the contours in it never move.
  double minPreservedHeight, maxPreservedHeight;
};

/// Three texels, anticlockwise from above.
using TexelTriangle = std::array<Size2, 3>;

/// Returns triangles that cover the area between the grid's outermost texel centres.
std::vector<TexelTriangle> triangulateHeightField(const Grid& heights, const GridDomain& domain,
                                                  const TerrainLodCriteria& criteria);

}  // namespace tarn
