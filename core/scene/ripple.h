#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/grid_domain.h"
#include "core/base/image.h"
#include "core/base/storage.h"
#include "core/kernels/solver.h"
#include "core/scene/actor.h"

namespace tarn {

/// The buffers that a drop displaces: both heights, or only the current height, which applies a velocity
/// impulse.
enum class DropTarget : uint8_t { Both, Current };

struct DropShape {
  double radius = 0.1;
  double strength = 0.02;
  DropTarget target = DropTarget::Both;
};

struct Drop {
  double time = 0;
  Vec2 position = Vec2::Zero();
  DropShape shape;
};

struct Rain {
  double rate = 20;  ///< Drops per second.
  int seed = 0;
  std::optional<double> from, until;
  DropShape shape{.radius = 0.05, .strength = -0.005};
};

struct CaptureSettings {
  bool enabled = true;
  double offset = 0.03;
  double range = 0.1;
  double gain = -0.0003;
  TexelFormat format;
};

/// Selects the actors that block waves.
enum class ObstacleMode : uint8_t { None, Still, All };

struct RippleSettings {
  GridDomain grid;
  Solver solver = Solver::Classic;
  TexelFormat format;
  double damping = 0.985;
  std::optional<double> explicitC2, explicitSpeed;
  int tapStride = 1;
  bool clampNegative = false;
  double depth = 1;  ///< Maximum depth, for the shallow-water solver.
  std::shared_ptr<const Image> depthMap;
  Boundary boundary = Boundary::Clamp;
  int absorbWidth = 0;  ///< In texels, along each edge.
  ObstacleMode obstacles = ObstacleMode::None;
  std::shared_ptr<const Image> obstacleMask;
  double heightScale = 1;
  std::shared_ptr<const Image> initial;
  std::optional<FollowTarget> follow;
  CaptureSettings capture;
  std::vector<Drop> drops;
  std::optional<Rain> rain;

  // Derived from the settings above by `configureSolver`.
  double c2 = 0.5;   ///< Squared taps that a long wave crosses per update.
  int substeps = 1;  ///< Updates per step.
};

inline int getDefaultAbsorbWidth(const Size2& resolution) { return std::max(1, resolution.minCoeff() / 8); }

void declareSettings(SettingsReader& reader, DropShape& shape);
void declareSettings(SettingsReader& reader, Rain& rain);

/// Declares the keys of `[ripple]` that define wave sources.
void readRippleSources(SettingsReader& reader, RippleSettings& ripple);
/// Declares the remaining keys. On entry `ripple.grid` holds the default, and `fittedResolution` its
/// resolution if it was fitted.
void declareSettings(SettingsReader& reader, RippleSettings& ripple, const std::vector<Actor>& actors,
                     double stepRate, const std::optional<Size2>& fittedResolution);

}  // namespace tarn
