#pragma once

#include "core/scene/fish.h"

// The shape of a fish: one unit long, centred on the origin, facing +X.
namespace tarn {

/// The built-in fish encodes the body part in its UVs: v is the enumerator plus an offset from -1 to 1.
enum class FishPart : uint8_t {
  Trunk = 0,     ///< u runs from the nose (0) toward the tail tip (1). The offset is -1 at the belly.
  LowerFin = 3,  ///< u counts fin rays. The offset is 0 at the root and 1 at the edge.
  UpperFin = 6,  ///< As `LowerFin`.
  Eye = 9        ///< The offset is 0 at the centre and 1 at the edge.
};

class FishBody {
 public:
  /// The built-in fish has fewer triangles if `isDetailed` is false.
  FishBody(const School& school, bool isDetailed);

  /// Returns the mesh at `phase` of the swim cycle, curved left by `bend` radians. An animation clip ignores
  /// `bend`.
  [[nodiscard]] Triangles createPosedMesh(double phase, double bend) const;

  [[nodiscard]] bool canBend() const { return clip_ == nullptr; }
  [[nodiscard]] size_t getTriangleCount() const { return skin_.mesh.indices.size(); }

 private:
  Skin skin_;
  const Animation* clip_ = nullptr;
};

}  // namespace tarn
