#pragma once

#include "core/base/error.h"
#include "core/scene/scene.h"
#include "tarn/tarn.h"

// Helpers that convert between the library's public types and the core's.
namespace tarn::api {

struct SceneLoader {
  static tarn::Scene load(const Scene& scene) {
    return scene.text_ ? parseScene(*scene.text_, scene.file_, scene.changes_)
                       : loadScene(scene.file_, scene.changes_);
  }
};

/// Calls `function`, and rethrows the core's exceptions, whose types are not public, as `Error`.
template <class Function>
auto translateErrors(Function function) {
  try {
    return function();
  } catch (const std::runtime_error& error) {
    throw Error(error.what());
  }
}

}  // namespace tarn::api
