#pragma once

#include <vector>

#include "core/geometry/frustum.h"
#include "core/scene/scene.h"

namespace tarn {

/// The path tracer uses every plant at full detail. A game culls plants, thins distant ones and feathers
/// their edges.
enum class LodPolicy : uint8_t { PathTracer, Game };

/// The view that a `RenderScene` is built for, which determines culling and the level of detail of terrain
/// and plants.
class CullingView {
 public:
  CullingView(const Scene& scene, double time, LodPolicy lodPolicy);

  /// Classifies whether geometry within `box` could be visible directly, reflected in the water, or by its
  /// shadow.
  [[nodiscard]] Overlap classifyBox(const Box3& box) const;

  LodPolicy lodPolicy;
  Vec3 eye;
  double pixelAngle;  ///< Radians.

 private:
  std::vector<Frustum> frusta_;
  Vec3 toSun_;
  double minReceiverHeight_;  ///< No shadow receiver is lower.
};

}  // namespace tarn
