#include "render/procedural/fish_body.h"

#include "core/base/trig.h"

namespace tarn {
namespace {

constexpr int kBoneCount = 17;
constexpr double kDefaultBuild = 0.25;

/// Evaluates a Catmull-Rom spline through uniformly spaced `knots`, at `parameter` from 0 to 1.
template <class Value>
Value evaluateCatmullRom(std::span<const Value> knots, double parameter) {
  const int last = static_cast<int>(knots.size()) - 1;
  const int segment = std::min(last - 1, static_cast<int>(parameter * last));
  const double t = parameter * last - segment;
  const auto getKnot = [&](int n) -> const Value& { return knots[std::clamp(segment + n, 0, last)]; };
  const Value delta = getKnot(1) - getKnot(0);
  const Value startTangent = (getKnot(1) - getKnot(-1)) / (segment == 0 ? 1 : 2);
  const Value endTangent = (getKnot(2) - getKnot(0)) / (segment + 1 == last ? 1 : 2);
  return getKnot(0) + t * (startTangent + t * (3 * delta - 2 * startTangent - endTangent +
                                               t * (startTangent + endTangent - 2 * delta)));
}

/// Builds a perch, in coordinates where x is the distance behind the nose.
class FishMeshBuilder {
 public:
  FishMeshBuilder(double bodyDepth, bool isDetailed)
      : heightScale_(bodyDepth / kDefaultBuild), isDetailed_(isDetailed) {}

  Triangles buildMesh() && {
    addTrunk();
    addTail();
    addRidgeFin(FishPart::UpperFin, 1, {0.27, 0.53}, 12,
                {{0.025, 0.035}, {0.05, 0.085}, {0.062, 0.07}, {0.058, 0.04}, {0.03, 0.006}});
    addRidgeFin(FishPart::UpperFin, 1, {0.555, 0.7}, 11,
                {{0.04, 0.05}, {0.058, 0.066}, {0.058, 0.05}, {0.045, 0.022}});
    addRidgeFin(FishPart::LowerFin, -1, {0.6, 0.69}, 8,
                {{0.04, 0.058}, {0.066, 0.068}, {0.062, 0.046}, {0.042, 0.018}});
    for (const double side : {-1, 1}) {
      addPairedFin(
          side, {0.36, -0.3}, {0.368, -0.5},
          {{0.1, 0.04, 0.004}, {0.125, 0.055, -0.024}, {0.1, 0.048, -0.042}, {0.055, 0.028, -0.034}});
      addPairedFin(
          side, {0.4, -0.93}, {0.44, -0.96},
          {{0.075, 0.035, -0.062}, {0.1, 0.03, -0.055}, {0.08, 0.018, -0.03}, {0.045, 0.008, -0.008}});
      addEye(side);
    }
    mesh_.smoothNormals();
    return std::move(mesh_);
  }

 private:
  /// Returns the distance behind the nose, the heights of the back and the belly, and the half-width.
  [[nodiscard]] Eigen::Vector4d evaluateSection(double parameter) const {
    static const std::vector<Eigen::Vector4d> kSections{
        {0, -0.008, -0.008, 0},        {0.012, 0.009, -0.023, 0.013}, {0.05, 0.036, -0.043, 0.027},
        {0.115, 0.072, -0.069, 0.041}, {0.205, 0.112, -0.095, 0.053}, {0.32, 0.133, -0.114, 0.058},
        {0.45, 0.122, -0.114, 0.053},  {0.58, 0.089, -0.088, 0.039},  {0.69, 0.053, -0.052, 0.023},
        {0.77, 0.037, -0.036, 0.013},  {0.83, 0.038, -0.037, 0.0065}, {0.865, 0.012, -0.012, 0}};
    auto section = evaluateCatmullRom<Eigen::Vector4d>(kSections, parameter);
    section.segment<2>(1) *= mix(heightScale_, 1.0, 0.6 * smoothstep(0.5, 0.8, section[0]));
    return section;
  }

  /// Returns a point on the trunk. `sine` and `cosine` are of the angle upward from the left flank.
  [[nodiscard]] Vec3 evaluateTrunk(double parameter, double sine, double cosine) const {
    const Eigen::Vector4d section = evaluateSection(parameter);
    return {section[0], section[3] * cosine * (1 - 0.15 * sine), mix(section[2], section[1], (sine + 1) / 2)};
  }
  [[nodiscard]] Vec3 evaluateFlank(const Vec2& coordinates, double side) const {
    return evaluateTrunk(coordinates.x(), coordinates.y(), side * std::sqrt(1 - square(coordinates.y())));
  }

  [[nodiscard]] double findSplineParameter(double distance) const {
    double parameter = 0.5;
    for (int iteration = 2; iteration < 20; ++iteration) {
      parameter += std::ldexp(evaluateSection(parameter)[0] < distance ? 1 : -1, -iteration);
    }
    return parameter;
  }

  void addVertex(const Vec3& position, FishPart part, double u, double v) {
    mesh_.positions.emplace_back(Vec3(0.5 - position.x(), position.y(), position.z()).cast<float>());
    mesh_.uvs.emplace_back(Vec2(u, static_cast<int>(part) + v).cast<float>());
  }

  void addTrunk() {
    const unsigned ringCount = isDetailed_ ? 55 : 11;
    const unsigned segmentCount = isDetailed_ ? 28 : 10;
    for (unsigned ring = 0; ring <= ringCount; ++ring) {
      for (unsigned n = 0; n <= segmentCount; ++n) {
        const auto [sine, cosine] = computeSinCosTurns(-0.25 - static_cast<double>(n) / segmentCount);
        const Vec3 position = evaluateTrunk(static_cast<double>(ring) / ringCount, sine, cosine);
        addVertex(position, FishPart::Trunk, position.x(), sine);
      }
    }
    mesh_.triangulateLattice(segmentCount + 1, ringCount + 1);
    // Welding the seam along the belly smooths its normals.
    for (auto& triangle : mesh_.indices) {
      for (unsigned& corner : triangle) {
        corner -= corner % (segmentCount + 1) == segmentCount ? segmentCount : 0;
      }
    }
  }

  /// Adds a pleated sheet whose web ends short of the ray tips. `getRay` returns a fin ray's root and extent.
  template <class GetRay>
  void addFin(FishPart part, int rayCount, GetRay getRay) {
    const int columnCount = isDetailed_ ? 2 * rayCount : 4;
    const int rowCount = isDetailed_ ? 4 : 1;
    for (int row = 0; row <= rowCount; ++row) {
      for (int column = 0; column <= columnCount; ++column) {
        const double fraction = static_cast<double>(column) / columnCount;
        const double radialFraction = static_cast<double>(row) / rowCount;
        const bool isWeb = isDetailed_ && column % 2 == 1;
        const Ray ray = getRay(fraction);
        const double notch = part == FishPart::UpperFin ? 0.1 : 0.035;
        addVertex(ray.at(radialFraction * (isWeb ? 1 - notch : 1)) +
                      Vec3(0, isWeb ? 0.0012 * radialFraction : 0, 0),
                  part, fraction * rayCount, radialFraction);
      }
    }
    mesh_.triangulateLattice(columnCount + 1, rowCount + 1);
  }

  void addTail() {
    const std::vector<Vec3> outline{{0.93, 0, 0.092},   {1, 0, 0.118},  {0.985, 0, 0.066}, {0.945, 0, 0},
                                    {0.985, 0, -0.066}, {1, 0, -0.118}, {0.93, 0, -0.092}};
    addFin(FishPart::LowerFin, 18, [&](double fraction) {
      const Vec3 root = evaluateTrunk(findSplineParameter(0.815), 0.96 * (1 - 2 * fraction), 0);
      return Ray{root, evaluateCatmullRom<Vec3>(outline, fraction) - root};
    });
  }

  /// Adds a fin along the back if `side` is 1, or the belly if -1. Each of `extents` is (backward, outward).
  void addRidgeFin(FishPart part, double side, const Vec2& span, int rayCount,
                   const std::vector<Vec2>& extents) {
    addFin(part, rayCount, [&](double fraction) {
      const Vec2 extent = evaluateCatmullRom<Vec2>(extents, fraction);
      return Ray{evaluateTrunk(findSplineParameter(mix(span[0], span[1], fraction)), 0.96 * side, 0),
                 {extent.x(), 0, side * extent.y()}};
    });
  }

  /// Adds a fin whose root runs along the flank between `from` and `to`, each a spline parameter and a sine.
  void addPairedFin(double side, const Vec2& from, const Vec2& to, const std::vector<Vec3>& extents) {
    addFin(FishPart::LowerFin, 7, [&](double fraction) {
      return Ray{evaluateFlank(mix(from, to, fraction), 0.9 * side),
                 evaluateCatmullRom<Vec3>(extents, fraction).cwiseProduct(Vec3(1, side, 1))};
    });
  }

  void addEye(double side) {
    constexpr double kRadius = 0.019;
    const Vec2 coordinates(findSplineParameter(0.078), 0.3);
    const Vec3 center = evaluateFlank(coordinates, side);
    const Vec3 tangent =
        (evaluateFlank(coordinates + Vec2(0.02, 0), side) - evaluateFlank(coordinates - Vec2(0.02, 0), side))
            .normalized();
    const Vec3 normal = side * (evaluateFlank(coordinates + Vec2(0, 0.1), side) -
                                evaluateFlank(coordinates - Vec2(0, 0.1), side))
                                   .cross(tangent)
                                   .normalized();
    const int ringCount = isDetailed_ ? 6 : 2;
    const int segmentCount = isDetailed_ ? 20 : 6;
    for (int ring = 0; ring <= ringCount; ++ring) {
      const double fraction = static_cast<double>(ring) / ringCount;
      for (int n = 0; n <= segmentCount; ++n) {
        const Vec2 discPoint = fraction * turnsToDirection(static_cast<double>(n) / segmentCount);
        addVertex(center + kRadius * (discPoint.x() * tangent + discPoint.y() * normal.cross(tangent) +
                                      (0.27 - 0.45 * square(fraction)) * normal),
                  FishPart::Eye, 0, fraction);
      }
    }
    mesh_.triangulateLattice(segmentCount + 1, ringCount + 1);
  }

  double heightScale_;
  bool isDetailed_;
  Triangles mesh_;
};

double getBoneDistance(int n) { return static_cast<double>(n) / (kBoneCount - 1); }

/// Binds each vertex to the two bones on either side of it.
Skin bindToSpine(Triangles mesh) {
  Skin skin;
  skin.mesh = std::move(mesh);
  for (int n = 0; n < kBoneCount; ++n) {
    skin.bones.push_back({n, Transform(Eigen::Translation3d(getBoneDistance(n) - 0.5, 0, 0))});
  }
  for (const Eigen::Vector3f& position : skin.mesh.positions) {
    const double boneCoordinate = std::clamp(0.5 - position.x(), 0.0, 1.0) * (kBoneCount - 1);
    const unsigned frontBone = std::min<unsigned>(static_cast<unsigned>(boneCoordinate), kBoneCount - 2);
    const std::array<Skin::Influence, 2> influences{
        {{frontBone, frontBone + 1 - boneCoordinate}, {frontBone + 1, boneCoordinate - frontBone}}};
    skin.bindNextVertex(influences);
  }
  return skin;
}

/// Poses the spine with a travelling wave that grows toward the tail: Videler and Hess, 1984. Preserves the
/// spine's length.
Pose computeSpinePose(double phase, double bend) {
  constexpr int kPivotBone = 5;  // Near the centre of mass.
  const auto computeLateralOffset = [&](double s) {
    return 0.85 * (0.02 - 0.08 * s + 0.16 * s * s) * computeSinCosTurns(s / 0.95 - phase).sin;
  };
  const auto computeForward = [&](double s) {
    const double slope = (computeLateralOffset(s + 1e-3) - computeLateralOffset(s - 1e-3)) / 2e-3;
    return turnsToDirection((bend * (getBoneDistance(kPivotBone) - s) - slope) / (2 * kPi));
  };
  Pose pose(kBoneCount);
  Vec2 position = Vec2::Zero();
  for (int n = 0; n < kBoneCount; ++n) {
    const Vec2 forward = computeForward(getBoneDistance(n));
    pose[n].matrix() << forward.x(), -forward.y(), 0, position.x(), forward.y(), forward.x(), 0, position.y(),
        0, 0, 1, 0;
    position -= getBoneDistance(1) * computeForward(getBoneDistance(n) + getBoneDistance(1) / 2);
  }
  const double pivot = getBoneDistance(kPivotBone);
  const Vec3 shift = Vec3(0.5 - pivot, computeLateralOffset(pivot), 0) - pose[kPivotBone].translation();
  for (Transform& bone : pose) bone.pretranslate(shift);
  return pose;
}

}  // namespace

FishBody::FishBody(const School& school, bool isDetailed) {
  if (!school.model) {
    skin_ = bindToSpine(FishMeshBuilder(school.appearance.build, isDetailed).buildMesh());
    return;
  }
  const FishModel& model = *school.model;
  clip_ = model.clip;
  if (clip_ != nullptr) {
    skin_ = *model.skin;
    skin_.joints.front().rest = model.toUnitLength * skin_.joints.front().rest;
    return;
  }
  Triangles mesh = model.mesh->getTriangles();
  const Eigen::AffineCompact3f toUnitLength = model.toUnitLength.cast<float>();
  for (Eigen::Vector3f& position : mesh.positions) position = toUnitLength * position;
  for (Eigen::Vector3f& normal : mesh.normals) normal = (toUnitLength.linear() * normal).normalized();
  skin_ = bindToSpine(std::move(mesh));
}

Triangles FishBody::createPosedMesh(double phase, double bend) const {
  return skin_.deformMesh(clip_ != nullptr ? skin_.evaluatePose(*clip_, phase * clip_->duration)
                                           : computeSpinePose(phase, bend));
}

}  // namespace tarn
