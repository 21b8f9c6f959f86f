#include "core/scene/actor_poses.h"

#include "core/base/trig.h"
#include "core/scene/character.h"

namespace tarn {

Transform computeFloatingTransform(const Actor& actor, double time, const Attitude& attitude) {
  Transform transform(
      createEulerRotation({attitude.roll, attitude.pitch, actor.rotation.evaluate(time).z()}));
  transform.translation() = appendZ(actor.position.evaluate(time).head<2>(), attitude.z);
  return transform;
}

Transform ActorPoses::getLocalTransform(const Actor& actor) const {
  Vec3 degrees = actor.rotation.evaluate(time_);
  if (actor.buoyancy && !attitudes_.empty()) {
    return computeFloatingTransform(actor, time_, attitudes_[actor.buoyancy->floaterIndex])
        .rotate(createEulerRotation(appendZ(degrees.head<2>(), 0)));
  }
  if (const auto* walker = std::get_if<Walker>(&actor.body)) degrees.z() += walker->computeHeading(time_);
  Transform root(degrees.isZero(0) ? Mat3::Identity() : createEulerRotation(degrees));
  root.translation() = actor.position.evaluate(time_);
  return root;
}

Transform ActorPoses::getWorldTransform(const Actor& actor) const {
  Transform root = getLocalTransform(actor);
  for (std::optional<size_t> ancestor = actor.parent; ancestor; ancestor = actors_[*ancestor].parent) {
    root = getLocalTransform(actors_[*ancestor]) * root;
  }
  return root;
}

void poseShapes(const Actor& actor, double time, const Transform& root, std::vector<ShapeInstance>& shapes) {
  shapes.clear();
  if (const auto* walker = std::get_if<Walker>(&actor.body)) {
    walker->appendShapes(time, root, shapes);
  } else if (actor.character) {
    shapes.push_back({Shape(actor.character->getPosedMesh(time)), root});
  } else {
    shapes.push_back({std::get<Shape>(actor.body), root});
  }
}

}  // namespace tarn
