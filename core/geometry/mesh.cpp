#include "core/geometry/mesh.h"

#include <algorithm>
#include <limits>

namespace tarn {
namespace {

struct MeshCrossing {
  float distance;
  bool isExit;
};

struct CrossingList {
  embree::Context context;
  std::vector<MeshCrossing>* crossings;
};

/// Records each hit and then rejects it, so that traversal continues and finds all hits.
void recordCrossing(const RTCFilterFunctionNArguments* arguments) {
  const auto& ray = *reinterpret_cast<const RTCRay*>(arguments->ray);
  const auto& hit = *reinterpret_cast<const RTCHit*>(arguments->hit);
  const float facing = hit.Ng_x * ray.dir_x + hit.Ng_y * ray.dir_y + hit.Ng_z * ray.dir_z;
  reinterpret_cast<const CrossingList*>(arguments->context)->crossings->push_back({ray.tfar, facing > 0});
  arguments->valid[0] = 0;
}

Vec3 findNearestOnTriangle(const std::array<Vec3, 3>& vertices, const Vec3& point) {
  const Vec3 normal = (vertices[1] - vertices[0]).cross(vertices[2] - vertices[0]);
  bool isOverFace = true;
  Vec3 nearest = vertices[0];
  for (int n = 0; n < 3; ++n) {
    const Vec3 edge = vertices[(n + 1) % 3] - vertices[n];
    const Vec3 offset = point - vertices[n];
    isOverFace = isOverFace && edge.cross(offset).dot(normal) > 0;
    if (edge.isZero(0)) continue;
    const Vec3 onEdge = vertices[n] + std::clamp(offset.dot(edge) / edge.squaredNorm(), 0.0, 1.0) * edge;
    if ((onEdge - point).squaredNorm() < (nearest - point).squaredNorm()) nearest = onEdge;
  }
  return isOverFace ? Vec3(point - normal * (normal.dot(point - vertices[0]) / normal.squaredNorm()))
                    : nearest;
}

/// Returns the barycentric weights of the second and third vertex, or zero for a degenerate triangle.
Vec2 computeBarycentrics(const std::array<Vec3, 3>& vertices, const Vec3& point) {
  const auto& [a, b, c] = vertices;
  const Vec3 normal = (b - a).cross(c - a);
  if (normal.squaredNorm() == 0) return Vec2::Zero();
  return Vec2((point - a).cross(c - a).dot(normal), (b - a).cross(point - a).dot(normal)) /
         normal.squaredNorm();
}

struct NearestPointQuery {
  const Triangles& triangles;
  Vec3 point;
  double distance;
  std::optional<Vec3> nearest;
  unsigned triangle = 0;

  /// Returns an enlarged search radius, so that Embree's single precision never skips the true nearest point.
  [[nodiscard]] float getRadius() const { return static_cast<float>(1.001 * distance + 1e-6 * point.norm()); }
};

bool updateNearestPoint(RTCPointQueryFunctionArguments* arguments) {
  auto& search = *static_cast<NearestPointQuery*>(arguments->userPtr);
  const Vec3 candidate = findNearestOnTriangle(search.triangles.getVertices(arguments->primID), search.point);
  const double distance = (candidate - search.point).norm();
  if (distance >= search.distance) return false;
  search.distance = distance;
  search.nearest = candidate;
  search.triangle = arguments->primID;
  arguments->query->radius = search.getRadius();
  return true;
}

}  // namespace

Mesh::Mesh(Triangles triangles, embree::BuildMode mode)
    : triangles_(std::move(triangles)), bvh_(embree::createScene(mode)) {
  for (const Eigen::Vector3f& position : triangles_.positions) bounds_.extend(position.cast<double>());

  std::vector<double> areas;
  for (size_t triangle = 0; triangle < triangles_.indices.size(); ++triangle) {
    const auto [a, b, c] = triangles_.getVertices(triangle);
    areas.push_back((b - a).cross(c - a).norm() / 2);
  }
  areaDistribution_ = Distribution(std::move(areas));

  RTCGeometry geometry = rtcNewGeometry(embree::getDevice(), RTC_GEOMETRY_TYPE_TRIANGLE);
  std::ranges::copy(triangles_.positions,
                    embree::createBuffer<Eigen::Vector3f>(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3,
                                                          triangles_.positions.size())
                        .begin());
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangles_.indices.data(),
                             0, sizeof(triangles_.indices[0]), triangles_.indices.size());
  if (mode == embree::BuildMode::FastBuild) rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_LOW);
  embree::attachGeometry(getBvh(), geometry, 0);
  embree::commitScene(getBvh());
}

SurfacePoint Mesh::evaluatePoint(unsigned triangle, double u, double v) const {
  SurfacePoint point;
  point.triangle = triangle;
  point.barycentrics = {u, v};
  point.position = interpolateAttribute(triangles_.positions, point);
  const auto [a, b, c] = triangles_.getVertices(triangle);
  point.normal = (b - a).cross(c - a).normalized();
  const Vec3 smoothNormal = interpolateAttribute(triangles_.normals, point).normalized();
  const double cosine = smoothNormal.dot(point.normal);
  point.shadingNormal = std::abs(cosine) > 0 ? std::copysign(1.0, cosine) * smoothNormal : point.normal;
  if (!triangles_.uvs.empty()) point.uv = interpolateAttribute(triangles_.uvs, point);
  return point;
}

SurfacePoint Mesh::samplePoint(const Vec2& random) const {
  const auto [triangle, remainder] = areaDistribution_.sample(random.x());
  const double sqrtU = std::sqrt(remainder);
  return evaluatePoint(triangle, sqrtU * (1 - random.y()), sqrtU * random.y());
}

std::optional<double> Mesh::findHitDistance(const Ray& ray) const {
  static thread_local std::vector<MeshCrossing> crossings;
  crossings.clear();
  CrossingList list{{}, &crossings};
  RTCRayHit query = embree::createRayQuery(ray, std::numeric_limits<double>::infinity());
  embree::intersect(getBvh(), query, list.context, recordCrossing);
  if (crossings.empty()) return std::nullopt;

  // A ray through an edge hits each triangle that shares it; those count once.
  const double mergeTolerance = 1e-6 * bounds_.diagonal().norm() / ray.direction.norm();
  std::ranges::sort(crossings, {}, &MeshCrossing::distance);
  std::array<double, 2> lastCounted;
  lastCounted.fill(-std::numeric_limits<double>::infinity());
  int winding = 0;
  for (const auto [distance, isExit] : crossings) {
    double& last = lastCounted[isExit ? 1 : 0];
    if (distance - last > mergeTolerance) winding += isExit ? 1 : -1;
    last = distance;
  }
  return winding > 0 && bounds_.contains(ray.origin) ? 0 : crossings.front().distance;
}

std::optional<SurfacePoint> Mesh::findNearestPoint(const Vec3& point, double maxDistance) const {
  NearestPointQuery search{triangles_, point, maxDistance, std::nullopt};
  const Eigen::Vector3f queryPoint = point.cast<float>();
  RTCPointQuery query{queryPoint.x(), queryPoint.y(), queryPoint.z(), 0, search.getRadius()};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  rtcPointQuery(getBvh(), &query, &context, updateNearestPoint, &search);
  if (!search.nearest) return std::nullopt;
  const Vec2 barycentrics = computeBarycentrics(triangles_.getVertices(search.triangle), *search.nearest);
  SurfacePoint nearest = evaluatePoint(search.triangle, barycentrics.x(), barycentrics.y());
  nearest.position = *search.nearest;
  return nearest;
}

}  // namespace tarn
