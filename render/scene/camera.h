#pragma once

#include "core/scene/scene.h"

namespace tarn {

/// A thin-lens camera. Rendering is camera-relative, so a scene far from the world origin loses no precision.
class Camera {
 public:
  Camera(const Scene& scene, double time);

  [[nodiscard]] const Vec3& getWorldPosition() const { return position_; }
  [[nodiscard]] const Vec3& getForward() const { return forward_; }

  /// Returns the angle in radians that a pixel at the image centre subtends.
  [[nodiscard]] double getPixelAngle() const { return right_.norm(); }

  [[nodiscard]] bool isPinhole() const { return lensRadius_ == 0; }

  /// Returns the ray from the lens centre through `pixel`, measured from the image's top left corner.
  [[nodiscard]] Ray generateRay(const Vec2& pixel) const {
    return {Vec3::Zero(), unprojectToUnitDepth(pixel).normalized()};
  }
  /// Returns the ray through `pixel` from the lens point sampled by `u`.
  [[nodiscard]] Ray generateRay(const Vec2& pixel, const Vec2& u) const;

  [[nodiscard]] Vec3 unprojectToUnitDepth(const Vec2& pixel) const {
    return topLeft_ + pixel.x() * right_ + pixel.y() * down_;
  }

 private:
  Vec3 position_;
  Vec3 forward_;
  Vec3 topLeft_;
  Vec3 right_, down_;  ///< Steps of one pixel.
  double lensRadius_;
  double focusDistance_;
};

/// Returns an offset from the pixel centre, distributed as `filter`, so that every sample has the same
/// weight.
Vec2 samplePixelFilter(PixelFilter filter, const Vec2& u);

}  // namespace tarn
