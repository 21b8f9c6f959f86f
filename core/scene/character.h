#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "core/geometry/mesh.h"
#include "core/geometry/skin.h"

namespace tarn {

class SettingsReader;

struct Playback {
  const Animation* clip = nullptr;
  double speed = 1;
  double offset = 0;  ///< Seconds into the clip at time 0.
  bool isLooping = true;
  std::vector<int> footJoints;  ///< Joint indices.
  double footHeight = 0.15;
};

/// A skinned mesh that plays a clip. Its pose depends on the time alone, never on earlier steps.
class Character {
 public:
  /// `playback.clip` must belong to `skin`.
  Character(std::shared_ptr<const Skin> skin, Playback playback)
      : skin_(std::move(skin)), playback_(std::move(playback)) {}

  /// Returns the mesh at `time`, in the actor's local space. Every pose has the same vertices in the same
  /// order.
  [[nodiscard]] std::shared_ptr<const Mesh> getPosedMesh(double time) const;

  [[nodiscard]] bool hasFeet() const { return !playback_.footJoints.empty(); }
  /// Returns the positions of the feet that are on the ground at `time`, in the actor's local space.
  [[nodiscard]] std::vector<Vec3> getPlantedFeet(double time) const;

 private:
  [[nodiscard]] double getClipTime(double time) const;

  std::shared_ptr<const Skin> skin_;
  Playback playback_;
  // Each step requests the current and the previous pose, and each pose requires a BVH build.
  mutable std::mutex mutex_;
  mutable std::deque<std::pair<double, std::shared_ptr<const Mesh>>> meshCache_;
};

/// Declares `clip`. Returns null if `skin` is null or has no clips.
const Animation* readClip(SettingsReader& reader, const Skin* skin);

/// Declares the table `animation`. Returns null if `skin` has no clips or animation is disabled.
std::shared_ptr<const Character> readCharacter(SettingsReader& actorReader,
                                               const std::shared_ptr<const Skin>& skin);

}  // namespace tarn
