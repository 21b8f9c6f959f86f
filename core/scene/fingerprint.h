#pragma once

#include "core/scene/scene.h"

namespace tarn {

enum class FingerprintScope : uint8_t {
  Frames,      ///< Every pass of any one frame.
  Simulation,  ///< The state of the effects at any one step.
};

/// The earliest release whose frames and checkpoints can be mixed with this one's. Unlike `TARN_VERSION`, it
/// changes only when results do, so that a job can be resumed after an upgrade.
constexpr const char* kResultsVersion = "0.1.0";

/// Returns a hash of all inputs of `scope`: `kResultsVersion`, the explicit keys, and the files that they
/// name.
std::string computeFingerprint(const Scene& scene, FingerprintScope scope);

}  // namespace tarn
