#pragma once

#include "core/base/image.h"

namespace tarn {

/// Returns an image to send through an export path and compare with the original. It is not invariant under
/// any flip, transposition, shift or channel swap, and its ramps from -1 to 2 reveal any transfer curve,
/// clamp or quantization.
Image createCalibrationImage();

}  // namespace tarn
