#include "core/geometry/skin.h"

#include "core/base/error.h"

namespace tarn {
namespace {

Vec3 interpolateKeys(const Vec3& from, const Vec3& to, double fraction) { return mix(from, to, fraction); }

/// Shortest-arc slerp, accurate to 1e-8. It bisects the arc, because library sines differ between processors.
Quaternion interpolateKeys(const Quaternion& from, const Quaternion& to, double fraction) {
  Eigen::Vector4d low = from.coeffs();
  Eigen::Vector4d high = std::copysign(1.0, from.dot(to)) * to.coeffs();
  for (int iteration = 0; iteration < 8; ++iteration) {
    const bool isUpperHalf = fraction >= 0.5;
    (isUpperHalf ? low : high) = Eigen::Vector4d(low + high).normalized();
    fraction = 2 * fraction - (isUpperHalf ? 1 : 0);
  }
  return Quaternion(mix(low, high, fraction).normalized());
}

template <class Value>
Value sampleKeyframes(const Keyframes<Value>& keys, double time) {
  const size_t next = std::ranges::upper_bound(keys.times, time) - keys.times.begin();
  if (next == 0) return keys.values.front();
  if (next == keys.times.size()) return keys.values.back();
  return interpolateKeys(keys.values[next - 1], keys.values[next],
                         (time - keys.times[next - 1]) / (keys.times[next] - keys.times[next - 1]));
}

/// Returns the direction of the inverse transpose of `m` times `normal`, finite even if `m` is singular.
Vec3 transformNormal(const Mat3& m, const Vec3& normal) {
  return (normal.x() * m.col(1).cross(m.col(2)) + normal.y() * m.col(2).cross(m.col(0)) +
          normal.z() * m.col(0).cross(m.col(1)))
      .normalized();
}

}  // namespace

void Skin::bindNextVertex(std::span<const Influence> influences) {
  double total = 0;
  for (const Influence& influence : influences) total += influence.weight;
  for (const auto& [bone, weight] : influences) influences_.push_back({bone, weight / total});
  firstInfluences_.push_back(influences_.size());
}

Pose Skin::evaluatePose(const Animation& clip, double seconds) const {
  Pose pose(joints.size());
  std::ranges::transform(joints, pose.begin(), &Joint::rest);
  for (const JointTrack& track : clip.tracks) {
    pose[track.joint].fromPositionOrientationScale(sampleKeyframes(track.translation, seconds),
                                                   sampleKeyframes(track.rotation, seconds),
                                                   sampleKeyframes(track.scale, seconds));
  }
  for (size_t n = 0; n < joints.size(); ++n) {
    if (joints[n].parent >= 0) pose[n] = pose[joints[n].parent] * pose[n];
  }
  return pose;
}

Triangles Skin::deformMesh(const Pose& pose) const {
  Pose palette(bones.size());
  std::ranges::transform(bones, palette.begin(),
                         [&](const Bone& bone) { return pose[bone.joint] * bone.inverseBind; });
  Triangles result = mesh;
  for (size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
    Transform blended;
    blended.matrix().setZero();
    for (size_t n = firstInfluences_[vertex]; n < firstInfluences_[vertex + 1]; ++n) {
      blended.matrix() += influences_[n].weight * palette[influences_[n].bone].matrix();
    }
    result.positions[vertex] = (blended * mesh.positions[vertex].cast<double>()).cast<float>();
    result.normals[vertex] =
        transformNormal(blended.linear(), mesh.normals[vertex].cast<double>()).cast<float>();
    if (!result.positions[vertex].allFinite()) throw InputError("a skinned vertex is NaN or infinite");
  }
  return result;
}

}  // namespace tarn
