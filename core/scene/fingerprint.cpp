#include "core/scene/fingerprint.h"

#include <nlohmann/json.hpp>

#include "core/io/input_file.h"

namespace tarn {

// The resolved settings are insufficient: the presence of some keys and tables is itself significant.
std::string computeFingerprint(const Scene& scene, FingerprintScope scope) {
  nlohmann::json keys = nlohmann::json::parse(scene.resolved.explicitJson);
  keys["time"]["frames"] = 0;
  keys.erase("golden");
  if (scope == FingerprintScope::Simulation) {
    const nlohmann::json camera = keys["camera"];
    for (const char* renderKey : {"render", "camera", "sky", "sun", "haze", "caustics"}) {
      keys.erase(renderKey);
    }
    const bool followsCamera = keys.dump().contains(R"("camera")");
    if (followsCamera) keys["camera"] = camera;
  }
  std::string text = kResultsVersion + keys.dump();
  for (const std::filesystem::path& input : scene.resolved.inputFiles) text += computeFileSha1(input);
  return computeTextSha1(text);
}

}  // namespace tarn
