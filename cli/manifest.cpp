#include "cli/manifest.h"

#include <format>
#include <fstream>

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/input_file.h"

namespace tarn::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kManifestFormat = 1;
constexpr std::array kManifestFields{"format",     "version", "frames", "passes",
                                     "input_sha1", "output",  "scene"};

/// File names need not be UTF-8.
std::string dumpJson(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// Unlike `readTextFile`, this does not register the manifest as an input, so it can be rewritten.
Json parseManifest(const std::filesystem::path& directory) {
  return Json::parse(std::ifstream(directory / kManifestName), nullptr, /*allow_exceptions=*/false);
}

/// Paths are relative to the scene, so that a manifest is identical on every machine.
Json hashInputFiles(const Job& job) {
  const std::filesystem::path sceneDirectory =
      std::filesystem::absolute(job.scene.file).lexically_normal().parent_path();
  Json inputs;
  const auto addInput = [&](const std::filesystem::path& file) {
    inputs[std::filesystem::absolute(file).lexically_normal().lexically_proximate(sceneDirectory).string()] =
        computeFileSha1(file);
  };
  addInput(job.scene.file);
  std::ranges::for_each(job.scene.resolved.inputFiles, addInput);
  return inputs;
}

/// Parses a frame list. Throws a JSON exception if it is invalid, as for any other field.
std::vector<int> parseFrameField(const Json& field) {
  try {
    return parseFrames(field.get<std::string>());
  } catch (const InputError& error) {
    throw Json::other_error::create(0, error.what(), nullptr);
  }
}

Json serializeOutputIndex(const OutputIndex& outputIndex) {
  Json sequences = Json::object();
  for (const auto& [name, frames] : outputIndex.sequences) sequences[name] = formatFrames(frames);
  return {{"scene_file", outputIndex.sceneFileName},
          {"scene_path", outputIndex.scenePath},
          {"fingerprint", outputIndex.fingerprint},
          {"denoised", outputIndex.isDenoised},
          {"sequences", sequences},
          {"previews", outputIndex.movies}};
}

OutputIndex parseOutputIndex(const Json& json) {
  OutputIndex outputIndex{
      json.at("scene_file"), json.value("scene_path", ""), json.at("fingerprint"), json.at("denoised"), {},
      json.at("previews")};
  for (const auto& [name, frames] : json.at("sequences").items()) {
    outputIndex.sequences[name] = parseFrameField(frames);
  }
  return outputIndex;
}

struct SettingChange {
  std::string key;
  Json before, after;  ///< Null if the value is absent or too long to print.
  Json::json_pointer pointer;
  bool isAdded;
};

std::vector<SettingChange> diffSettings(const Json& before, const Json& after) {
  std::vector<SettingChange> changes;
  for (const Json& change : Json::diff(before, after)) {
    std::string key = change["path"].get<std::string>();
    if (key.ends_with("/-")) key.resize(key.size() - 2);
    const Json::json_pointer pointer(key);
    const auto getShortValue = [&](const Json& scene) {
      return scene.contains(pointer) && dumpJson(scene[pointer]).size() < 40 ? scene[pointer] : Json();
    };
    std::ranges::replace(key, '/', '.');
    if (key != ".time.frames" && !key.empty()) {
      changes.push_back(
          {key.substr(1), getShortValue(before), getShortValue(after), pointer, !before.contains(pointer)});
    }
  }
  return changes;
}

}  // namespace

std::string formatManifest(const Job& job, const ManifestContents& contents) {
  Json manifest{{"format", kManifestFormat},
                {"version", TARN_VERSION},
                {"frames", formatFrames(contents.frames)},
                {"passes", contents.passes},
                {"input_sha1", hashInputFiles(job)}};
  if (!contents.outputIndex.fingerprint.empty()) {
    manifest["output"] = serializeOutputIndex(contents.outputIndex);
  }
  manifest["scene"] = *job.scene.resolved.settings;
  return dumpJson(manifest, 2) + "\n";
}

std::optional<std::string> findSceneChange(const Job& job) {
  const Json manifest = parseManifest(job.directory);
  const Json& previousHashes = manifest.at("input_sha1");
  const Json hashes = Json::parse(dumpJson(hashInputFiles(job)));
  const Json explicitSettings = Json::parse(job.scene.resolved.explicitJson);
  const bool hasSameFiles = hashes == previousHashes;
  // Goldens have no overrides, so the same files are the same scene, whichever release resolved it.
  if (hasSameFiles && !manifest.contains("output")) return std::nullopt;
  for (const SettingChange& change :
       diffSettings(manifest.at("scene"), Json::parse(dumpJson(*job.scene.resolved.settings)))) {
    if (change.isAdded && !explicitSettings.contains(change.pointer)) {
      continue;  // The default of a newer key.
    }
    return std::format("other settings ({} {})", change.key,
                       change.before.is_null() ? "differs" : "was " + change.before.dump());
  }
  for (const auto& [name, hash] : hashes.items()) {
    // Scene files are compared by their settings, so their comments and layout may change.
    const bool isSceneFile = name == job.scene.file.filename() || toLowercase(name).ends_with(".toml");
    if (!isSceneFile && (!previousHashes.contains(name) || previousHashes[name] != hash)) {
      return "another version of " + name;
    }
  }
  return std::nullopt;
}

std::vector<std::string> listSettingDifferences(const std::filesystem::path& expected,
                                                const std::filesystem::path& actual) {
  constexpr size_t kMaxListedCount = 8;
  const auto readSceneSettings = [](const std::filesystem::path& directory) {
    const Json manifest = parseManifest(directory);
    return manifest.is_object() ? manifest.value("scene", Json()) : Json();
  };
  const Json before = readSceneSettings(expected);
  const Json after = readSceneSettings(actual);
  if (!before.is_object() || !after.is_object()) return {};
  std::vector<std::string> lines;
  for (const SettingChange& change : diffSettings(before, after)) {
    lines.push_back(
        change.before.is_null() || change.after.is_null()
            ? change.key + " differs"
            : std::format("{} is {}, not {}", change.key, change.after.dump(), change.before.dump()));
    if (lines.size() == kMaxListedCount) break;
  }
  return lines;
}

ManifestContents readManifest(const std::filesystem::path& directory) {
  const std::filesystem::path file = directory / kManifestName;
  if (!std::filesystem::is_regular_file(file)) requireFile(file);
  try {
    const Json manifest = Json::parse(std::ifstream(file));
    if (manifest.at("format").get<int>() > kManifestFormat) {
      throw InputError(file.string() + ": this format needs a newer Tarn");
    }
    std::ignore = manifest.at("scene").at("time");
    std::ignore = manifest.at("input_sha1").get<std::map<std::string, std::string>>();
    const auto isUnknown = [](const auto& field) {
      return !std::ranges::contains(kManifestFields, field.first);
    };
    return {parseFrameField(manifest.at("frames")), manifest.at("passes"),
            manifest.contains("output") ? parseOutputIndex(manifest["output"]) : OutputIndex(),
            std::ranges::any_of(manifest.get_ref<const Json::object_t&>(), isUnknown)};
  } catch (const Json::exception& error) {
    throw DamagedManifestError(
        std::format("{}: not a manifest, or a damaged one: {}", file.string(), error.what()));
  }
}

}  // namespace tarn::cli
