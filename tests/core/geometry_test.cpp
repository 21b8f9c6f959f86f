#include "core/geometry/shape.h"
#include "core/io/mesh_file.h"
#include "tests/support/helpers.h"

namespace tarn::test {
namespace {

/// Returns the distance to a round cone by brute force: the minimum over the spheres that sweep the cone.
double computeSweptDistance(const Vec3& point, double length, double bottom, double top) {
  double minDistance = 1e9;
  for (int n = 0; n <= 4000; ++n) {
    const double t = n / 4000.0;
    minDistance =
        std::min(minDistance, (point - Vec3(0, 0, (t - 0.5) * length)).norm() - mix(bottom, top, t));
  }
  return minDistance;
}

TEST(RoundCone, RayEntryAndExitLieOnSurface) {
  TestRng rng(3);
  int hitCount = 0;
  for (int n = 0; n < 400; ++n) {
    const double length = rng.getReal(0.5, 2);
    const double bottom = rng.getReal(0.1, 0.5);
    const double top = n % 3 == 0 ? bottom : rng.getReal(0.1, 0.5);
    const RoundCone cone(length, bottom, top);
    const Ray ray{rng.getPoint(0.7), n % 5 == 0 ? Vec3(0, 0, -1) : rng.getPoint(1)};
    const RayInterval span = cone.clipRay(ray);
    ASSERT_NEAR((cone.findNearestPoint(ray.origin) - ray.origin).norm(),
                std::max(0.0, computeSweptDistance(ray.origin, length, bottom, top)), 1e-6);
    ASSERT_EQ(span.enter < 0 && span.exit > 0, computeSweptDistance(ray.origin, length, bottom, top) < 0);
    if (span.empty()) continue;
    ++hitCount;
    for (const double distance : {span.enter, span.exit}) {
      const Vec3 point = ray.at(distance);
      ASSERT_NEAR(computeSweptDistance(point, length, bottom, top), 0, 1e-6);
      ASSERT_NEAR(computeSweptDistance(point + 0.1 * cone.computeNormal(point), length, bottom, top), 0.1,
                  1e-6);
    }
  }
  EXPECT_GT(hitCount, 100);
}

TEST(Shape, SamplesAreUniformByArea) {
  // By the divergence theorem, area times the mean of (position . normal) is three volumes, about any origin.
  const auto estimateVolume = [](const Shape& shape) {
    TestRng rng(4);
    constexpr int kCount = 100'000;
    double sum = 0;
    for (int n = 0; n < kCount; ++n) {
      const SurfacePoint point = shape.samplePoint(rng.get2D());
      sum += (point.position - Vec3(0.3, 0.2, 0.9)).dot(point.normal);
    }
    return shape.getArea() * sum / kCount / 3;
  };
  EXPECT_NEAR(estimateVolume(Shape(Cuboid{{0.5, 1, 1.5}})), 6, 0.06);
  EXPECT_NEAR(estimateVolume(Shape(RoundCone::createSphere(1))), 4 * kPi / 3, 0.04);

  const RoundCone tapered(1, 0.9, 0.3);
  double integratedVolume = 0;
  for (int n = 0; n < 4000; ++n) {
    const RayInterval chord = tapered.clipRay({{0, 0, (n + 0.5) / 1000 - 2}, Vec3::UnitX()});
    if (!chord.empty()) integratedVolume += kPi * square(chord.exit) / 1000;
  }
  EXPECT_NEAR(estimateVolume(Shape(tapered)), integratedVolume, 0.01 * integratedVolume);
}

Mesh parseObjMesh(const std::string& text) {
  TemporaryDirectory directory;
  Triangles triangles = readMesh(directory.write("shape.obj", text), UpAxis::Z, Vec3::Ones()).triangles;
  triangles.orientOutward();
  return Mesh(std::move(triangles));
}

std::optional<double> traceDepthDown(const Mesh& mesh, const Vec3& origin) {
  return mesh.findHitDistance({origin, -Vec3::UnitZ()});
}

/// Embree divides with a reciprocal estimate, whose last bit depends on the processor.
auto isHitDistance(double expected) { return testing::Optional(testing::DoubleNear(expected, 1e-6)); }

TEST(Mesh, ClassifiesInteriorForRaysThroughEdges) {
  const Mesh cube = parseObjMesh(kCubeObj);
  for (const Vec2& xy : {Vec2(0, 0), Vec2(0.5, 0.5), Vec2(0.5, -0.5), Vec2(0.3, 0.1)}) {
    EXPECT_THAT(traceDepthDown(cube, {xy.x(), xy.y(), 1.5}), isHitDistance(0.5));
    EXPECT_EQ(traceDepthDown(cube, {xy.x(), xy.y(), 0.2}), 0);
    EXPECT_EQ(traceDepthDown(cube, {xy.x(), xy.y(), -1.5}), std::nullopt);
  }
}

TEST(Mesh, SupportsInvertedOpenAndOverlappingMeshes) {
  const std::string vertexLines = kCubeObj.substr(0, kCubeObj.find('f'));
  const Mesh inverted =
      parseObjMesh(vertexLines + "f 1 2 3 4\nf 8 7 6 5\nf 5 6 2 1\nf 6 7 3 2\nf 7 8 4 3\nf 8 5 1 4\n");
  EXPECT_EQ(traceDepthDown(inverted, {0.3, 0.1, 0}), 0);
  EXPECT_THAT(traceDepthDown(inverted, {0.3, 0.1, 2}), isHitDistance(1));

  const Mesh hull = parseObjMesh(vertexLines + "f 4 3 2 1\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
  EXPECT_EQ(traceDepthDown(hull, {0.3, 0.1, 0}), 0);
  EXPECT_THAT(traceDepthDown(hull, {0.3, 0.1, 2}), isHitDistance(3));

  // The first triangle below is the top of a slab inside the cube.
  const Mesh nested = parseObjMesh(kCubeObj +
                                   "v -1 -1 -0.5\nv 1 -1 -0.5\nv 0 1 -0.5\nv -1 -1 -0.6\nv 1 -1 -0.6\nv 0 1 "
                                   "-0.6\nf 9 10 11\nf 14 13 12\n");
  EXPECT_EQ(traceDepthDown(nested, {0.1, 0, 0}), 0);
}

TEST(Triangles, NormalsAreSmoothedBelowCreaseAngle) {
  // A roof of two triangles, with its ridge along Y.
  const auto computeRidgeNormal = [](float drop, bool sharesPositions) -> Eigen::Vector3f {
    Triangles roof;
    roof.positions = {{0, 0, 0}, {0, 1, 0}, {-1, 0, -drop}, {1, 0, -drop}, {0, 0, 0}, {0, 1, 0}};
    roof.normals.resize(roof.positions.size());
    roof.indices = {{0, 1, 2}, {sharesPositions ? 0U : 4U, 3, sharesPositions ? 1U : 5U}};
    roof.smoothNormalsByAngle(40, 0, 0);
    return roof.normals[0];
  };
  for (const bool sharesPositions : {false, true}) {
    EXPECT_TRUE(computeRidgeNormal(0.3F, sharesPositions).isApprox(Eigen::Vector3f::UnitZ()));
  }
  EXPECT_TRUE(computeRidgeNormal(1, false).isApprox(Eigen::Vector3f(-1, 0, 1).normalized()));
  EXPECT_TRUE(computeRidgeNormal(1, true).isZero(0));  // Shaded flat.
}

}  // namespace
}  // namespace tarn::test
