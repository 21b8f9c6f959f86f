#pragma once

#include "core/kernels/game_kernels.h"
#include "core/scene/game.h"
#include "core/scene/scene.h"

// The render targets that a game fills before it shades its water.
namespace tarn {

/// Returns the size of every pass before the bloom.
inline Size2 getScreenSize(const Scene& scene) { return scene.render.size * scene.game->supersampling; }

/// Everything except the water, from one camera. Depths are metres along the camera's axis, or
/// `kGameFarDepth`.
struct SceneLayer {
  Image color, sun, depth;
  Image waterDepth;  ///< Of the water's surface, where it is frontmost.

  explicit SceneLayer(const Size2& size)
      : color(size, 3, Fill::Uninitialized),
        sun(size, 3, Fill::Uninitialized),
        depth(size, 1, Fill::Uninitialized),
        waterDepth(size, 1, Fill::Uninitialized) {}
};

/// The water's surface, where it is frontmost.
struct WaterLayer {
  Image normal, sunVisibility;
  Image overlayAlpha, overlayColor;  ///< Foam and fog.

  explicit WaterLayer(const Size2& size)
      : normal(size, 3, Fill::Uninitialized),
        sunVisibility(size, 1, Fill::Uninitialized),
        overlayAlpha(size, 1, Fill::Uninitialized),
        overlayColor(size, 3, Fill::Uninitialized) {}
};

}  // namespace tarn
