#pragma once

#include <variant>

#include "core/base/parallel.h"
#include "core/base/storage.h"

// `f64` storage runs a whole effect in doubles. Every other format is held in floats.
namespace tarn {

constexpr int getRealSize(TexelFormat format) {
  return format.storage == Storage::F64 ? sizeof(double) : sizeof(float);
}

template <template <class> class Field, class... Arguments>
std::variant<Field<float>, Field<double>> makeWithPrecision(TexelFormat format,
                                                            const Arguments&... arguments) {
  using FieldVariant = std::variant<Field<float>, Field<double>>;
  if (format.storage == Storage::F64) return FieldVariant(std::in_place_type<Field<double>>, arguments...);
  return FieldVariant(std::in_place_type<Field<float>>, arguments...);
}

template <class Real>
Grid copyAsFloats(GridView<const Real> plane) {
  Grid copy({plane.width, plane.height}, Fill::Uninitialized);
  parallelForRows(copy.size(), 1, [&](Range rows) {
    for (int j = rows.begin; j < rows.end; ++j) {
      std::copy_n(plane.origin + j * plane.stride, plane.width, copy.row(j).begin());
    }
  });
  return copy;
}

}  // namespace tarn
