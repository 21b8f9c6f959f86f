#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/kernels/kernels.h"
#include "core/scene/scene.h"
#include "core/sim/tiles.h"

namespace tarn {

/// The nearest hits of one tile's rays.
struct DepthTile {
  TileValues<double> depths;  ///< 0 from inside an actor, and infinite for a miss.
  TileValues<double> speeds;  ///< Of the hit point; the maximum in a tie.
  Range rows;                 ///< Relative to the tile. Rows outside it are misses, with undefined values.
};

/// An orthographic camera that looks straight down at the actors, with one ray from each texel.
class DepthCamera {
 public:
  /// A shape instance within the camera's depth range.
  struct CapturedShape {
    Shape shape;
    CaptureShape cameraShape;
    Box2 footprint;
    /// World-space velocity that deformation adds to each vertex. Empty for rigid shapes.
    std::vector<Vec3> deformationVelocities;

    [[nodiscard]] bool isMoving() const {
      return cameraShape.isRotating || cameraShape.speed != 0 || !deformationVelocities.empty();
    }
  };

  /// The captured shapes at one time. Must not outlive its camera.
  class View {
   public:
    View(std::vector<CapturedShape> animated, std::span<const CapturedShape> staticShapes)
        : animated_(std::move(animated)), staticShapes_(staticShapes) {}

    [[nodiscard]] int getShapeCount() const {
      return static_cast<int>(animated_.size() + staticShapes_.size());
    }
    [[nodiscard]] bool isAnimated(int n) const { return n < std::ssize(animated_); }
    const CapturedShape& operator[](int n) const {
      return isAnimated(n) ? animated_[n] : staticShapes_[n - animated_.size()];
    }

    /// Traces one tile of `grid` against the shapes in `indices`.
    [[nodiscard]] DepthTile traceTile(const Kernels& kernels, const GridDomain& grid, const TexelRect& tile,
                                      std::span<const int> indices) const;

    /// Traces one ray from `point` against every shape.
    [[nodiscard]] double traceDepth(const Vec2& point) const;

    /// Calls `visit(i, j, depth)` in parallel, for each texel of `area` whose ray hits a shape.
    void forEachHit(const Kernels& kernels, const GridDomain& grid, const TexelRect& area,
                    const std::function<void(int, int, double)>& visit) const;

   private:
    std::vector<CapturedShape> animated_;
    std::span<const CapturedShape> staticShapes_;
  };

  /// Rays start at height `top`. Shapes more than `range` below `top` may be culled.
  DepthCamera(
      const Scene& scene, double top, double range,
      bool (*isCaptured)(const Actor&) = [](const Actor& actor) { return actor.interacts; });

  /// Returns false if all captured actors are static.
  [[nodiscard]] bool hasAnimatedActors() const { return !animated_.empty(); }

  /// Returns the actors in their `current` poses, with velocities by finite difference from `previous`.
  [[nodiscard]] View createView(const ActorPoses& current, const ActorPoses& previous) const {
    return {collectShapes(animated_, current, previous), staticShapes_};
  }
  /// Returns a view of the static actors only.
  [[nodiscard]] View createStaticView() const { return {{}, staticShapes_}; }

 private:
  [[nodiscard]] std::vector<CapturedShape> collectShapes(const std::vector<const Actor*>& actors,
                                                         const ActorPoses& current,
                                                         const ActorPoses& previous) const;

  double top_;
  double range_;
  std::vector<const Actor*> animated_;
  std::vector<CapturedShape> staticShapes_;
};

}  // namespace tarn
