#pragma once

#include <functional>
#include <memory>

#include "core/geometry/shape.h"
#include "render/material/scattering.h"

namespace tarn {

struct ShadingResult {
  BsdfParameters bsdfParameters;
  Rgb emission = Rgb::Zero();  ///< Emitted radiance.
};

/// Shades effect-generated geometry that no `Material` can describe.
class SurfaceShader {
 public:
  virtual ~SurfaceShader() = default;
  [[nodiscard]] virtual ShadingResult shade(const SurfacePoint& point, bool isFrontFace) const = 0;
  [[nodiscard]] virtual bool hasAlphaMask() const { return false; }
  /// Rays pass through where this returns false. Applies only to meshes and `ProceduralGeometry`.
  [[nodiscard]] virtual bool passesAlphaTest(const SurfacePoint&) const { return true; }
  /// Returns less than 1 where a game alpha-blends an edge.
  [[nodiscard]] virtual float evaluateOpacity(const SurfacePoint&) const { return 1; }
};

/// Owns its geometry, for cases where a `Mesh` would be too large or lack attributes.
class ProceduralGeometry : public SurfaceShader {
 public:
  [[nodiscard]] virtual RTCScene getBvh() const = 0;
  [[nodiscard]] virtual SurfacePoint getSurfacePoint(const RTCHit& hit) const = 0;
};

/// A shape of an actor with its material, or generated geometry with its shader.
struct Instance {
  ShapeInstance geometry;
  Transform toLocal;
  const Material* material;
  std::shared_ptr<const SurfaceShader> shader;
  const ProceduralGeometry* procedural =
      dynamic_cast<const ProceduralGeometry*>(shader.get());  ///< If set, the shape is unused.

  /// Returns null for an analytic shape.
  [[nodiscard]] RTCScene getBvh() const {
    if (procedural != nullptr) return procedural->getBvh();
    return geometry.shape.getMesh() != nullptr ? geometry.shape.getMesh()->getBvh() : nullptr;
  }
  [[nodiscard]] SurfacePoint getSurfacePoint(const RTCHit& hit) const {
    return procedural != nullptr ? procedural->getSurfacePoint(hit)
                                 : geometry.shape.getMesh()->evaluatePoint(hit.primID, hit.u, hit.v);
  }

  /// Returns the world-space normal. Its length is the world-space area per unit of local area.
  [[nodiscard]] Vec3 computeAreaNormal(const Vec3& localNormal) const {
    return toLocal.linear().transpose() * localNormal * geometry.toWorld.linear().determinant();
  }
};

using InstanceSink = std::function<void(const ShapeInstance&, std::shared_ptr<const SurfaceShader>)>;

/// `origin` is the world position of the local origin of `procedural`.
inline void addProceduralGeometry(std::shared_ptr<const ProceduralGeometry> procedural, const Vec3& origin,
                                  const InstanceSink& addInstance) {
  addInstance({Shape(Cuboid{Vec3::Zero()}), Transform(Eigen::Translation3d(origin))}, std::move(procedural));
}

}  // namespace tarn
