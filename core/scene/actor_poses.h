#pragma once

#include <vector>

#include "core/scene/actor.h"

namespace tarn {

/// The height and orientation of a floating actor.
struct Attitude {
  double z = 0;
  double roll = 0;  ///< Degrees about local X.
  double pitch = 0;
};

/// Replaces `shapes` with those of `actor`, transformed by `root`. Their count and order are constant over
/// time.
void poseShapes(const Actor& actor, double time, const Transform& root, std::vector<ShapeInstance>& shapes);

/// The poses of all actors at one time.
class ActorPoses {
 public:
  /// `attitudes` has one entry per floating actor. If it is empty, floating actors stay on their paths.
  ActorPoses(const std::vector<Actor>& actors, double time, std::vector<Attitude> attitudes = {})
      : actors_(actors), time_(time), attitudes_(std::move(attitudes)) {}

  [[nodiscard]] double getTime() const { return time_; }

  /// Returns the transform from the local space of `actor` to world space.
  [[nodiscard]] Transform getWorldTransform(const Actor& actor) const;

  /// Replaces `shapes` with those of `actor`, whether or not it is present.
  void poseActor(const Actor& actor, std::vector<ShapeInstance>& shapes) const {
    poseShapes(actor, time_, getWorldTransform(actor), shapes);
  }

  /// Calls `visit(actor, shapes)` for each actor that is present.
  template <class Visit>
  void forEachPresent(Visit visit) const {
    std::vector<ShapeInstance> shapes;
    for (const Actor& actor : actors_) {
      if (!actor.isPresent(time_)) continue;
      poseActor(actor, shapes);
      visit(actor, shapes);
    }
  }

 private:
  [[nodiscard]] Transform getLocalTransform(const Actor& actor) const;

  const std::vector<Actor>& actors_;
  double time_;
  std::vector<Attitude> attitudes_;
};

/// Returns the transform that a floating actor's path and `attitude` give, before its own rotation about X
/// and Y.
Transform computeFloatingTransform(const Actor& actor, double time, const Attitude& attitude);

}  // namespace tarn
