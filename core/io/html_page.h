#pragma once

#include <span>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "core/base/image.h"

// Single-file HTML reports, which need no server or network.
namespace tarn {

/// Returns `page` with its one `TARN_DATA` replaced by `data`. The placeholder belongs in a script element;
/// `data` is escaped so that no string can close that element.
std::string formatHtmlPage(std::string_view page, const nlohmann::ordered_json& data);

std::string encodeBase64(std::span<const std::byte> bytes);

/// Returns a URI for the `src` of an `img`. `image` has sRGB-encoded values in [0, 1].
std::string encodePngDataUri(const Image& image);

}  // namespace tarn
