#pragma once

#include "verify/port/port.h"

namespace tarn::port {

/// Declares the keys that apply only to shaders. `scene` is null if it could not be loaded.
void declareShaderKeys(SettingsReader& root, ShaderSettings& shader, const Scene* scene,
                       const std::filesystem::path& directory);

/// Resolves the port file path `name`, which may have Windows separators, against `directory`.
std::filesystem::path resolvePortPath(const std::filesystem::path& directory, std::string name);

/// Runs `action`, and rejects `key` with the message of any `InputError` that it throws.
void rejectKeyOnError(SettingsReader& table, std::string_view key, const std::function<void()>& action);

}  // namespace tarn::port
