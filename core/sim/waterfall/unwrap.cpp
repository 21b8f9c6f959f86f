#include "core/sim/waterfall/unwrap.h"

#include "core/base/parallel.h"
#include "core/sim/tiles.h"

namespace tarn {

void forEachUvTexel(const Waterfall& waterfall,
                    const std::function<void(int, int, const SurfacePoint&)>& visit) {
  const GridDomain uvDomain{{0.5, 0.5}, Vec2::Ones(), waterfall.resolution};
  if (waterfall.shape == WaterfallShape::Sheet) {
    // Computed in closed form, so that vertex rounding cannot move a texel across the mask's edge.
    parallelFor(waterfall.resolution.y(), [&](int j) {
      for (int i = 0; i < waterfall.resolution.x(); ++i) {
        const Vec2 uv = (Vec2(i, j).array() + 0.5) / waterfall.resolution.cast<double>();
        visit(i, j,
              SurfacePoint{{(uv.x() - 0.5) * waterfall.width, 0, (1 - uv.y()) * waterfall.height},
                           -Vec3::UnitY(),
                           -Vec3::UnitY(),
                           uv});
      }
    });
    return;
  }

  const Triangles& mesh = waterfall.mesh->getTriangles();
  const auto getUv = [&](int triangle, int vertex) -> Vec2 {
    return mesh.uvs[mesh.indices[triangle][vertex]].cast<double>();
  };
  const auto getTexelRect = [&](int triangle) {
    return uvDomain.getCoveringRect(
        Box2(getUv(triangle, 0)).extend(getUv(triangle, 1)).extend(getUv(triangle, 2)));
  };
  TileBins bins(waterfall.resolution);
  for (int triangle = 0; triangle < std::ssize(mesh.indices); ++triangle) {
    bins.add(triangle, getTexelRect(triangle));
  }
  std::move(bins).forEachTile([&](const Tile& tile) {
    for (const int triangle : tile.items[0]) {
      Eigen::Matrix2d edges;
      edges << getUv(triangle, 1) - getUv(triangle, 0), getUv(triangle, 2) - getUv(triangle, 0);
      const Eigen::Matrix2d toBarycentrics = edges.inverse();
      forEachTexel(tile.rect & getTexelRect(triangle), [&](int i, int j) {
        const Vec2 barycentrics = toBarycentrics * (uvDomain.getTexelCenter(i, j) - getUv(triangle, 0));
        if (barycentrics.x() >= -1e-9 && barycentrics.y() >= -1e-9 && barycentrics.sum() <= 1 + 1e-9) {
          visit(i, j, waterfall.mesh->evaluatePoint(triangle, barycentrics.x(), barycentrics.y()));
        }
      });
    }
  });
}

}  // namespace tarn
