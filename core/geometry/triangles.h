#pragma once

#include <array>
#include <vector>

#include "core/base/math.h"

namespace tarn {

struct Triangles {
  std::vector<Eigen::Vector3f> positions;
  std::vector<Eigen::Vector3f> normals;    ///< One per position; zero to shade flat.
  std::vector<Eigen::Vector2f> uvs;        ///< One per position, v = 0 at an image's first row; or none.
  std::vector<Eigen::Vector2f> secondUvs;  ///< Same layout as `uvs`.
  std::vector<Eigen::Vector3f> colors;     ///< One per position, or none.
  std::vector<std::array<unsigned, 3>> indices;

  [[nodiscard]] std::array<Vec3, 3> getVertices(size_t triangle) const;

  /// Triangulates the last `columnCount` times `rowCount` positions as a lattice that faces along
  /// cross(column step, row step).
  void triangulateLattice(unsigned columnCount, unsigned rowCount);
  /// Sets each vertex normal to the area-weighted mean normal of its triangles.
  void smoothNormals();
  /// Smooths the normals from `firstPosition` and `firstTriangle` onward. Coincident positions are smoothed
  /// together, but edges that are sharper than `creaseDegrees` stay sharp.
  void smoothNormalsByAngle(double creaseDegrees, unsigned firstPosition, size_t firstTriangle);
  /// Reverses every triangle if the mesh is wound inside out.
  void orientOutward();
};

}  // namespace tarn
