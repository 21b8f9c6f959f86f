#include "core/geometry/triangles.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/base/trig.h"

namespace tarn {

std::array<Vec3, 3> Triangles::getVertices(size_t triangle) const {
  const auto getVertex = [&](int n) -> Vec3 { return positions[indices[triangle][n]].cast<double>(); };
  return {getVertex(0), getVertex(1), getVertex(2)};
}

void Triangles::triangulateLattice(unsigned columnCount, unsigned rowCount) {
  const unsigned first = static_cast<unsigned>(positions.size()) - columnCount * rowCount;
  for (unsigned row = 0; row + 1 < rowCount; ++row) {
    for (unsigned column = 0; column + 1 < columnCount; ++column) {
      const unsigned index = first + row * columnCount + column;
      indices.push_back({index, index + 1, index + columnCount + 1});
      indices.push_back({index, index + columnCount + 1, index + columnCount});
    }
  }
}

void Triangles::smoothNormals() {
  normals.assign(positions.size(), Eigen::Vector3f::Zero());
  for (const auto& [a, b, c] : indices) {
    const Eigen::Vector3f normal = (positions[b] - positions[a]).cross(positions[c] - positions[a]);
    for (const unsigned vertex : {a, b, c}) normals[vertex] += normal;
  }
  for (Eigen::Vector3f& normal : normals) normal.normalize();
}

void Triangles::smoothNormalsByAngle(double creaseDegrees, unsigned firstPosition, size_t firstTriangle) {
  constexpr ptrdiff_t kMaxCoincident = 256;  // More is a cone's apex, where pair tests are quadratic.
  const auto minCosine = static_cast<float>(computeSinCosDegrees(creaseDegrees).cos);
  const auto forEachCorner = [&](auto visit) {
    for (const auto& [a, b, c] : std::span(indices).subspan(firstTriangle)) {
      const Eigen::Vector3f normal =
          (positions[b] - positions[a]).cross(positions[c] - positions[a]).stableNormalized();
      for (const unsigned vertex : {a, b, c}) visit(vertex - firstPosition, normal);
    }
  };
  std::vector<Eigen::Vector3f> vertexNormals(positions.size() - firstPosition, Eigen::Vector3f::Zero());
  forEachCorner([&](unsigned n, const Eigen::Vector3f& normal) { vertexNormals[n] += normal; });
  for (Eigen::Vector3f& normal : vertexNormals) normal.normalize();
  // A vertex that triangles share across a crease has no single valid normal.
  forEachCorner([&](unsigned n, const Eigen::Vector3f& normal) {
    if (vertexNormals[n].dot(normal) < minCosine && !normal.isZero(0)) vertexNormals[n].setZero();
  });

  std::vector<std::pair<std::array<float, 3>, unsigned>> sortedVertices(vertexNormals.size());
  for (unsigned n = 0; n < vertexNormals.size(); ++n) {
    const Eigen::Vector3f& position = positions[firstPosition + n];
    sortedVertices[n] = {
        position.allFinite() ? std::array{position.x(), position.y(), position.z()} : std::array<float, 3>{},
        n};
  }
  std::ranges::sort(sortedVertices);
  for (auto first = sortedVertices.begin(); first != sortedVertices.end();) {
    const auto end = std::find_if(first, sortedVertices.end(),
                                  [&](const auto& entry) { return entry.first != first->first; });
    const std::span coincident(first, end - first <= kMaxCoincident ? end : first);
    for (const auto& entry : coincident) {
      Eigen::Vector3f sum = Eigen::Vector3f::Zero();
      for (const auto& other : coincident) {
        if (vertexNormals[other.second].dot(vertexNormals[entry.second]) >= minCosine) {
          sum += vertexNormals[other.second];
        }
      }
      normals[firstPosition + entry.second] = sum.normalized();
    }
    first = end;
  }
}

void Triangles::orientOutward() {
  Box3 bounds;
  for (const Eigen::Vector3f& position : positions) bounds.extend(position.cast<double>());
  double volume = 0;
  for (size_t triangle = 0; triangle < indices.size(); ++triangle) {
    const auto [a, b, c] = getVertices(triangle);
    volume += (b - a).cross(c - a).dot(a - bounds.center());
  }
  if (volume >= 0) return;
  for (auto& triangle : indices) std::swap(triangle[1], triangle[2]);
}

}  // namespace tarn
