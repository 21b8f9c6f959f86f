#pragma once

#include "core/base/image.h"

namespace tarn {

/// Throws `InputError` with instructions if Open Image Denoise cannot be loaded.
void requireDenoiser();

/// Returns an upper bound on the bytes needed in addition to the input image.
double estimateDenoiserMemory(const Size2& size);

/// Returns a denoised copy of the linear `radiance` image.
Image denoiseImage(const Image& radiance);

}  // namespace tarn
