#pragma once

#include "core/sim/depth_camera.h"
#include "core/sim/step_poses.h"

namespace tarn {

/// A waterfall as a ripple source: a stream of drops along its base, except those that an actor blocks.
class WaterfallRippleSource {
 public:
  WaterfallRippleSource(const Scene& scene, const Waterfall& waterfall);

  void addDrops(const StepPoses& poses, std::vector<Drop>& drops) const;

 private:
  const Timing& timing_;
  const Waterfall& waterfall_;
  DepthCamera camera_;
};

}  // namespace tarn
