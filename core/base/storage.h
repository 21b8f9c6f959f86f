#pragma once

#include <cstdint>

namespace tarn {

/// The format of a render target.
enum class Storage : uint8_t { F32, F16, F16Rtz, Unorm8, Unorm16, F64 };

/// The names in scene and port files, in enumerator order.
// NOLINTNEXTLINE(modernize-avoid-c-arrays): kernels include this file.
constexpr const char* kStorageNames[] = {"f32", "f16", "f16_rtz", "unorm8", "unorm16", "f64"};

struct TexelFormat {
  Storage storage = Storage::F32;
  float bias = 0;  ///< Added before a unorm target clamps, and subtracted afterwards.
};

constexpr const char* getName(Storage storage) { return kStorageNames[static_cast<int>(storage)]; }
constexpr bool isUnorm(Storage storage) { return storage == Storage::Unorm8 || storage == Storage::Unorm16; }

/// Returns whether storing a value in this format can change it.
constexpr bool isQuantized(Storage storage) { return storage != Storage::F32 && storage != Storage::F64; }
/// Returns the number of quantisation steps from 0 to 1.
constexpr int getUnormMax(Storage storage) { return storage == Storage::Unorm8 ? 255 : 65'535; }

/// Returns the bias nearest 0.5 at which 0 is exactly representable.
constexpr float getCenteringBias(Storage storage) {
  return storage == Storage::Unorm8 ? 128.0F / 255 : 32'768.0F / 65'535;
}

/// Returns the size of one texel on a GPU.
constexpr int getTexelBytes(Storage storage) {
  switch (storage) {
    case Storage::Unorm8:
      return 1;
    case Storage::F32:
      return 4;
    case Storage::F64:
      return 8;
    default:
      return 2;
  }
}

}  // namespace tarn
