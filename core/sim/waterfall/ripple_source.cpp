#include "core/sim/waterfall/ripple_source.h"

#include "core/sim/rain.h"
#include "core/sim/waterfall/waterfall_mask.h"

namespace tarn {

WaterfallRippleSource::WaterfallRippleSource(const Scene& scene, const Waterfall& waterfall)
    : timing_(scene.time), waterfall_(waterfall), camera_(createWaterfallCamera(scene, waterfall)) {}

void WaterfallRippleSource::addDrops(const StepPoses& poses, std::vector<Drop>& drops) const {
  const DepthCamera::View view = camera_.createView(poses.current, poses.current);
  forEachRaindrop(waterfall_.impact, timing_, poses.step, [&](double time, const Vec2& random) {
    // Only the texel above each drop is captured.
    const Vec2 point = waterfall_.base.sample(random.x());
    const Size2 texel = waterfall_.capture.findNearestTexel(point);
    const bool isMasked =
        waterfall_.capture.contains(point) &&
        view.traceDepth(getWorldCaptureDomain(waterfall_).getTexelCenter(texel.x(), texel.y())) <
            waterfall_.height;
    if (!isMasked) drops.push_back({time, waterfall_.position.head<2>() + point, waterfall_.impact.shape});
  });
}

}  // namespace tarn
