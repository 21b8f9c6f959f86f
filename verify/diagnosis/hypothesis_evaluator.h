#pragma once

#include <list>
#include <memory>

#include "verify/diagnosis/hypothesis_search.h"

namespace tarn::diagnosis {

/// RMS errors, with each frame's normalized by that frame's value range.
struct Residual {
  double error = INFINITY;
  double shapeError = INFINITY;  ///< The error that remains after the optimal gain and bias.
};

struct FitResult {
  bool isWithinTolerance = false;
  double errorRatio = INFINITY;  ///< Relative to the nominal hypothesis's error.
  double rmseBefore = 0;
  double rmseAfter = 0;
  std::vector<int> frames;
};

/// Compares hypotheses with a problem's observed frames: quickly at a sample of the texels, or at all texels.
class HypothesisEvaluator {
 public:
  /// Smaller errors are float32 rounding noise.
  static constexpr double kMinError = 3e-7;

  explicit HypothesisEvaluator(const DiagnosisProblem& problem);

  [[nodiscard]] size_t getFrameCount() const { return sampledFrames_.size(); }

  /// Returns whether the predictions so far exceed `maxPredictionCount`.
  [[nodiscard]] bool isBudgetExhausted() const { return predictionCost_ > problem_.maxPredictionCount; }

  /// Evaluates the sampled texels of the first `frameCount` observed frames.
  Residual computeResidual(const Hypothesis& hypothesis, size_t frameCount,
                           Eigen::VectorXd* residuals = nullptr);
  Residual computeResidual(const Hypothesis& hypothesis) {
    return computeResidual(hypothesis, getFrameCount());
  }

  FitResult evaluateAllTexels(const Hypothesis& hypothesis);

 private:
  struct SampledFrame {
    const ObservedFrame* observed;
    Texel weights;  ///< One per channel.
    std::vector<Size2> samples;
  };

  std::shared_ptr<const Predictions> getPredictions(const SimulationParameters& parameters,
                                                    size_t frameCount);

  const DiagnosisProblem& problem_;
  std::list<std::pair<SimulationParameters, std::shared_ptr<const Predictions>>> predictionCache_;
  std::shared_ptr<const Predictions> nominalPredictions_;
  std::vector<SampledFrame> sampledFrames_;
  double predictionCost_ = 0;
};

/// Fits `fitParameters` by least squares. `isIncremental` starts from the earliest frames, where a wrong
/// speed has not yet shifted the waves by a whole period.
void optimizeParameters(HypothesisEvaluator& evaluator, std::span<const FitParameter> fitParameters,
                        bool isIncremental, Hypothesis& hypothesis);

}  // namespace tarn::diagnosis
