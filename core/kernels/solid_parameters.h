#pragma once

// The parameters of solids, as plain data for the kernels. core/geometry/solids.h explains the shapes.
namespace tarn {

template <class V>
struct Vector {
  V x, y, z;
};

struct RoundConeParameters {
  double halfLength;
  double bottomRadius;
  double topRadius;
  double sinTaper;  ///< The z of the side's normal.
  double cosTaper;
};

}  // namespace tarn
