#pragma once

#include <map>
#include <set>

#include "cli/job.h"
#include "core/base/error.h"

namespace tarn::cli {

constexpr const char* kManifestName = "manifest.json";

/// Frame numbers, keyed by a sequence name such as `beauty.png`.
using SequenceFrameMap = std::map<std::string, std::vector<int>>;

/// Records which files in an output directory Tarn generated, and from what. Golden sets have no index.
struct OutputIndex {
  std::string sceneFileName;
  std::string scenePath;  ///< Relative to the directory. Empty in a manifest of release 0.1.0.
  std::string fingerprint;
  bool isDenoised = false;
  SequenceFrameMap sequences;
  std::set<std::string> movies;
};

/// The contents of a directory, as listed in its manifest.
struct ManifestContents {
  std::vector<int> frames;
  std::vector<std::string> passes;
  OutputIndex outputIndex;
  bool hasUnknownFields = false;  ///< Rewriting the manifest would lose them.

  [[nodiscard]] bool isGoldenSet() const { return outputIndex.fingerprint.empty(); }
};

class DamagedManifestError : public InputError {
 public:
  using InputError::InputError;
};

/// Returns the manifest's text: `contents`, the resolved scene, the version and the hashes of the inputs.
std::string formatManifest(const Job& job, const ManifestContents& contents);

/// Compares the job's scene and input files with those in its directory's manifest, which must be readable.
/// Returns the first difference, such as `other settings (time.fps was 30)`, or `nullopt`.
std::optional<std::string> findSceneChange(const Job& job);

/// Returns the first few differences, such as `ripple.damping is 0.98, not 0.99`. Returns an empty list
/// unless both directories have a manifest.
std::vector<std::string> listSettingDifferences(const std::filesystem::path& expected,
                                                const std::filesystem::path& actual);

/// Throws `DamagedManifestError`, or `InputError` if the manifest is missing or has a later format.
ManifestContents readManifest(const std::filesystem::path& directory);

}  // namespace tarn::cli
