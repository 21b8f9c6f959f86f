
#include <format>

#include "core/base/text.h"
#include "tarn/tarn.h"

namespace tarn::api {

Scene Scene::fromFile(std::filesystem::path file) {
  Scene scene;
  scene.file_ = std::move(file);
  scene.text_.reset();
  return scene;
}

Scene Scene::fromToml(std::string text, const std::filesystem::path& folder) {
  Scene scene;
  scene.file_ = folder / scene.file_;
  scene.text_ = std::move(text);
  return scene;
}

Scene& Scene::set(const std::string& key, const std::string& value) {
  changes_.push_back(key + "=" + value);
  return *this;
}

Scene& Scene::set(const std::string& key, double value) { return set(key, formatNumber(value)); }

Scene& Scene::set(const std::string& key, std::initializer_list<double> values) {
  return set(key, std::format("[{}]", joinItems(values, ", ")));
}

std::string version() { return TARN_VERSION; }

}  // namespace tarn::api
