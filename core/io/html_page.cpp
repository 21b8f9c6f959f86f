#include "core/io/html_page.h"

#include <cassert>

#include <OpenImageIO/strutil.h>
#include <nlohmann/json.hpp>

#include "core/io/image_file.h"

namespace tarn {

std::string formatHtmlPage(std::string_view page, const nlohmann::ordered_json& data) {
  assert(page.find("TARN_DATA") != std::string_view::npos);
  // File names need not be UTF-8. JSON has `<` only in strings, where an escape can stand for it.
  const std::string text = data.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
  using OIIO::Strutil::replace;
  return replace(std::string(page), "TARN_DATA", replace(text, "<", "\\u003c", true));
}

std::string encodeBase64(std::span<const std::byte> bytes) {
  return OIIO::Strutil::base64_encode({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::string encodePngDataUri(const Image& image) {
  const std::vector<unsigned char> png = encodePng(image);
  return "data:image/png;base64," + encodeBase64(std::as_bytes(std::span(png)));
}

}  // namespace tarn
