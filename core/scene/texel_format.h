#pragma once

#include <string>

#include "core/base/storage.h"

namespace tarn {

class SettingsReader;

/// Declares the keys `storage` and `bias`, each after `prefix`. `contents` describes what the render target
/// holds.
void readTexelFormat(SettingsReader& reader, TexelFormat& format, const std::string& contents,
                     const std::string& prefix = "");

}  // namespace tarn
