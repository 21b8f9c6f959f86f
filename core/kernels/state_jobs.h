#pragma once

#include "core/base/grid_view.h"
#include "core/base/storage.h"
#include "core/kernels/brush_shape.h"
#include "core/kernels/solid_parameters.h"
#include "core/kernels/solver.h"

// Arguments of the ripple, trail and capture kernels. `Real` is double for `f64` storage, and float
// otherwise.
namespace tarn {

/// Rows that a stencil holds in registers at once.
constexpr int kRowsPerBlock = 4;

/// The side of the square tiles used for sparse work: one vector wide.
constexpr int kTileSide = kMaxLanes;

template <class Real>
struct Stencil {
  GridView<const Real> values;  ///< With its boundary columns filled.
  const Real* zeroRow;
  Boundary boundary;
  int radius;  ///< Distance from a texel to its taps, in texels.
};

/// Raw pointers are the origins of grids as wide as `heights`, and are null if the solver does not use them.
template <class Real>
struct RippleUpdateJob {
  Stencil<Real> heights;
  GridView<Real> next;  ///< On input, the previous heights.
  Real* velocities;
  const Real* attenuation;  ///< Factor of obstacles and sponge layers. Null means 1.
  const Real* westC2;       ///< c² of the face between a texel and its predecessor.
  const Real* southC2;
  const Real* acceleration;  ///< Gravity term of deep water, in height per update squared.
  Solver solver;
  TexelFormat format;
  Real c2;
  Real damping;  ///< For shallow and deep water, its square root.
  bool clampsNegative;
};

template <class Real>
struct RippleNormalsJob {
  Stencil<Real> heights;
  Real heightScale;
  Real spanX, spanY;  ///< Two texels, in metres.
  Real *x, *y, *z;
};

/// A range of rows in one tile of a grid, and a value for each of their texels.
template <class Real>
struct PatchRows {
  Real* texels;
  ptrdiff_t stride;
  const Real* values;
  int rowCount;
};

/// A trail's render target read at an offset, then faded. A vector of zeros must lie beyond each end of its
/// rows.
template <class Real>
struct TrailScrollJob {
  GridView<const Real> previous;
  GridView<Real> next;
  int channelCount;  ///< Two channels form a vector; the second's rows follow the first's.
  const Real* zeroRow;
  int shiftX, shiftY;
  Real weightX, weightY;
  Real fade;
};

/// The rays of a downward camera in a shape's local space, and the shape's motion.
struct CaptureShape {
  Vector<double> origin, perX, perY;  ///< The ray from (x, y) starts at origin + x perX + y perY.
  Vector<double> direction;
  Vector<double> velocity;                ///< World-space velocity of the shape's origin.
  Vector<Vector<double>> axisVelocities;  ///< Added velocity per unit of each local axis.
  double speed;                           ///< Speed of every point, unless `isRotating`.
  bool isRotating;
};

/// One solid against part of one tile. Rows and columns count from the tile's corner.
struct SolidCaptureJob {
  const CaptureShape* shape;
  const RoundConeParameters* cone;  ///< Null for a cuboid.
  Vector<double> halfSize;
  const double *xs, *ys;  ///< Ray origins of the tile.
  Range columns, rows;
  double *depths, *speeds;
};

/// One round stamp on part of one tile.
struct RoundStamp {
  BrushShape shape;
  const double *xs, *ys;  ///< Offsets from the stamp's centre to the tile's columns and rows, in radii.
  Range columns, rows;
  double index;
  double *strengths, *stampIndices;
};

template <class Real>
struct CapturedTile {
  const double *depths, *speeds;
  Range rows;
  Real range, gain;
  TexelFormat format;
  Real* sum;
};

template <class Real>
struct TwiddleFactor {
  Real re, im;
};

template <class Real>
struct FourierPlan {
  int count;
  int paddedCount;                    ///< No prime factor over 7: `count`, or at least 2 * count - 1.
  const TwiddleFactor<Real>* roots;   ///< The `paddedCount` roots of unity, clockwise.
  const TwiddleFactor<Real>* chirp;   ///< exp(-i pi n^2 / count).
  const TwiddleFactor<Real>* filter;  ///< The FFT of the chirp's conjugate, over `paddedCount`.
};

/// The standing-wave modes of one axis and its boundary, as a permutation and a phase rotation of the Fourier
/// basis.
template <class Real>
struct ModeBasis {
  FourierPlan<Real> plan;
  const int* permutation;    ///< Each texel's index in the FFT input.
  bool hasAlternatingSigns;  ///< Whether odd texels change sign.
  const TwiddleFactor<Real>* phases;
};

/// `Forward` and `Filter` write their output transposed, so that the next stage works along the other axis.
enum class ModeStage : uint8_t { Forward, Filter, Inverse };

constexpr int kStripWidth = 2 * kMaxLanes;

/// A grid viewed as vertical strips, `kStripWidth` wide. If each strip is contiguous, it is read in address
/// order.
template <class Texel>
struct ColumnStrips {
  Texel* origin;
  ptrdiff_t rowStride, stripStride;
  int width, height;
};

template <class Texel>
static Texel* getStripTexel(const ColumnStrips<Texel>& strips, int i, int j) {
  return strips.origin + i / kStripWidth * strips.stripStride + j * strips.rowStride + i % kStripWidth;
}

template <class Real>
struct ModePass {
  ModeStage stage;
  ModeBasis<Real> basis;
  ColumnStrips<const Real> source;
  ColumnStrips<const Real> gains;  ///< For `Filter`: applied between the two transforms.
  ColumnStrips<Real> target;
};

template <class Real>
struct StateKernels {
  void (*updateRipples)(const RippleUpdateJob<Real>&, Range rows);
  void (*addSources)(const PatchRows<Real>&, TexelFormat);
  void (*addCapture)(const CapturedTile<Real>&);
  void (*computeRippleNormals)(const RippleNormalsJob<Real>&, Range rows);
  void (*runModePass)(const ModePass<Real>&, Range strips, void* memory);
  void (*scrollTrail)(const TrailScrollJob<Real>&, Range rows);
  void (*addStamps)(const PatchRows<Real>&);
  void (*quantizeRows)(GridView<Real>, Range rows, TexelFormat);
  double (*runPeakArithmetic)(int iterationCount, Real* sink);
};

}  // namespace tarn
