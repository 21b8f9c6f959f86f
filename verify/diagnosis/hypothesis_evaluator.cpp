#include "verify/diagnosis/hypothesis_evaluator.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/compare/frame_difference.h"

namespace tarn::diagnosis {
namespace {

constexpr int kSamplesPerDistribution = 64;

/// Appends texels to `samples`, drawn in proportion to `weight(i, j)`.
template <class Weight>
void drawSamples(const Size2& size, Weight weight, std::vector<Size2>& samples) {
  const auto forEachWeight = [&](auto visit) {
    for (int j = 0; j < size.y(); ++j) {
      for (int i = 0; i < size.x(); ++i) {
        if (const double texelWeight = weight(i, j); std::isfinite(texelWeight)) visit(i, j, texelWeight);
      }
    }
  };
  double total = 0;
  forEachWeight([&](int, int, double texelWeight) { total += texelWeight; });
  int drawnCount = 0;
  const auto getNextThreshold = [&] {
    return total * (drawnCount + hashToUniform(samples.size())) / kSamplesPerDistribution;
  };
  double threshold = getNextThreshold();
  double sum = 0;
  forEachWeight([&](int i, int j, double texelWeight) {
    for (sum += texelWeight; sum > threshold && drawnCount < kSamplesPerDistribution;
         threshold = getNextThreshold()) {
      samples.emplace_back(i, j);
      ++drawnCount;
    }
  });
}

/// Most of a pass may be blank, so samples are drawn uniformly, and also where either image differs from its
/// background, and where the two images differ.
std::vector<Size2> selectSampleTexels(const Image& actual, const std::optional<Image>& expected) {
  std::vector<Size2> samples;
  const auto drawByDifference = [&](const Image& image, auto getReference) {
    const auto weight = [&](int i, int j) {
      float sum = 0;
      for (int c = 0; c < image.getChannelCount(); ++c) {
        sum += std::abs(image[c](i, j) - getReference(c, i, j));
      }
      return sum;
    };
    drawSamples(image.size(), weight, samples);
  };
  drawSamples(actual.size(), [](int, int) { return 1; }, samples);
  drawByDifference(actual, [&](int c, int, int) { return actual[c](0, 0); });
  if (expected && (expected->size() == actual.size()).all() &&
      expected->getChannelCount() <= actual.getChannelCount()) {
    drawByDifference(*expected, [&](int c, int, int) { return (*expected)[c](0, 0); });
    drawByDifference(*expected, [&](int c, int i, int j) { return actual[c](i, j); });
  }
  return samples;
}

float computeValueRange(const Grid& grid) {
  float minValue = INFINITY;
  float maxValue = -INFINITY;
  for (int j = 0; j < grid.height(); ++j) {
    for (const float value : grid.row(j)) {
      minValue = std::isfinite(value) ? std::min(minValue, value) : minValue;
      maxValue = std::isfinite(value) ? std::max(maxValue, value) : maxValue;
    }
  }
  return std::max(0.0F, maxValue - minValue);
}

/// The components of a vector share a unit, and so a range. The other channels of a scalar pass may hold
/// anything.
Texel computeChannelRanges(const Image& actual, bool isScalar) {
  Texel ranges{};
  for (int c = 0; c < actual.getChannelCount(); ++c) ranges[c] = computeValueRange(actual[c]);
  if (!isScalar) ranges.fill(std::max({ranges[0], ranges[1], ranges[2]}));
  return ranges;
}

bool canApplyTransform(const OutputTransform& output, const std::optional<Image>& image,
                       const Image& actual) {
  return image && (output.layout.transformSize(image->size()) == actual.size()).all() &&
         *std::max_element(output.channels.begin(), output.channels.begin() + image->getChannelCount()) <
             actual.getChannelCount();
}

float getAlpha(const Image& actual, int i, int j) {
  return actual.getChannelCount() == 4 ? actual[3](i, j) : 1;
}

/// Weighted sums for the linear regression of actual values on predicted values.
struct RegressionSums {
  Eigen::Matrix3d products = Eigen::Matrix3d::Zero();
  double squaredError = 0;
  int count = 0;

  void addSample(double weight, double predicted, double actual) {
    const Vec3 terms = weight * Vec3(1, predicted, actual);
    products.noalias() += terms * terms.transpose();
    squaredError += square(terms[1] - terms[2]);
    ++count;
  }

  [[nodiscard]] double getCenteredProduct(int a, int b) const {
    return products(a, b) - products(0, a) * products(0, b) / products(0, 0);
  }

  [[nodiscard]] Residual computeResidual() const {
    if (count == 0 || !std::isfinite(squaredError)) return {};
    const double explained =
        getCenteredProduct(1, 1) > 0 ? square(getCenteredProduct(1, 2)) / getCenteredProduct(1, 1) : 0;
    const auto computeRms = [&](double sum) {
      return std::sqrt(std::max(square(HypothesisEvaluator::kMinError), sum / count));
    };
    return {computeRms(squaredError), computeRms(getCenteredProduct(2, 2) - explained)};
  }
};

/// A hypothesis's image paired with an observed frame. Texels with no prediction are equal in both.
struct PredictedFrame {
  Image predicted, actual, extraLimit;
  Grid coverage;

  PredictedFrame(const OutputTransform& output, const Image& source, const ObservedFrame& observed,
                 const Tolerance& predictionTolerance)
      : predicted(observed.actual.size(), source.getChannelCount()),
        actual(predicted),
        extraLimit(predicted),
        coverage(predicted.size()) {
    const int channelCount = source.getChannelCount();
    const double peak = source.computeMaxMagnitude();
    parallelFor(predicted.height(), [&](int j) {
      for (int i = 0; i < predicted.width(); ++i) {
        const std::optional<Texel> texel = output.fetchSourceTexel(source, i, j);
        if (!texel) continue;
        const auto convertPerturbed = [&](double sign) {
          Texel perturbed = *texel;
          for (int c = 0; c < channelCount; ++c) {
            perturbed[c] += static_cast<float>(
                sign * std::max(observed.errorBound, predictionTolerance.computeLimit(perturbed[c], peak)));
          }
          return output.convertTexel(perturbed, channelCount, getAlpha(observed.actual, i, j));
        };
        const std::array converted{convertPerturbed(0), convertPerturbed(-1), convertPerturbed(1)};
        for (int c = 0; c < channelCount; ++c) {
          const float value = observed.actual[output.channels[c]](i, j);
          if (!std::isfinite(value)) continue;
          coverage(i, j) = 1;
          actual[c](i, j) = value;
          predicted[c](i, j) = converted[0][c];
          extraLimit[c](i, j) = std::max(std::abs(converted[1][c] - converted[0][c]),
                                         std::abs(converted[2][c] - converted[0][c]));
        }
      }
    });
  }
};

/// Weighted sums of squares over every texel that a hypothesis predicts.
struct ErrorSums {
  double weightedBefore = 0, weightedAfter = 0, weightedVariance = 0;
  double unweightedBefore = 0, unweightedAfter = 0, count = 0;

  void addChannel(const PredictedFrame& predictedFrame, int c, double weight, const Grid* nominal,
                  const Grid& original) {
    double sum = 0;
    double squaredSum = 0;
    double squaredErrorBefore = 0;
    double squaredErrorAfter = 0;
    double texelCount = 0;
    for (int j = 0; j < original.height(); ++j) {
      for (int i = 0; i < original.width(); ++i) {
        if (predictedFrame.coverage(i, j) == 0 || !std::isfinite(original(i, j))) continue;
        const double value = predictedFrame.actual[c](i, j);
        sum += value;
        squaredSum += square(value);
        squaredErrorAfter += square(predictedFrame.predicted[c](i, j) - value);
        squaredErrorBefore += square<double>((nominal != nullptr ? (*nominal)(i, j) : 0) - original(i, j));
        ++texelCount;
      }
    }
    weightedVariance += square(weight) * (squaredSum - square(sum) / std::max(1.0, texelCount));
    weightedBefore += square(weight) * squaredErrorBefore;
    weightedAfter += square(weight) * squaredErrorAfter;
    unweightedBefore += squaredErrorBefore;
    unweightedAfter += squaredErrorAfter;
    count += texelCount;
  }
};

}  // namespace

HypothesisEvaluator::HypothesisEvaluator(const DiagnosisProblem& problem)
    : problem_(problem),
      nominalPredictions_(
          std::make_shared<Predictions>(problem.predict(problem.nominal, problem.observedFrames))) {
  const bool isScalar = std::ranges::any_of(
      *nominalPredictions_, [](const auto& image) { return image && image->getChannelCount() == 1; });
  float maxRange = 0;
  for (size_t n = 0; n < problem.observedFrames.size(); ++n) {
    const ObservedFrame& observed = problem.observedFrames[n];
    sampledFrames_.push_back({&observed, computeChannelRanges(observed.actual, isScalar),
                              selectSampleTexels(observed.actual, (*nominalPredictions_)[n])});
    maxRange = std::max(maxRange, std::ranges::max(sampledFrames_.back().weights));
  }
  // A frame that spans a few quantization levels is mostly noise, so it gets a lower weight.
  const auto noise = static_cast<float>(30 * problem.observationTolerance.computeLimit(0, 0));
  for (SampledFrame& sampledFrame : sampledFrames_) {
    for (float& range : sampledFrame.weights) {
      range = 1 / std::max({range > 0 ? range : maxRange, noise, 1e-30F});
    }
  }
}

std::shared_ptr<const Predictions> HypothesisEvaluator::getPredictions(const SimulationParameters& parameters,
                                                                       size_t frameCount) {
  constexpr double kMaxCacheBytes = 2e8;
  if (parameters == problem_.nominal) return nominalPredictions_;
  const auto found = std::ranges::find_if(predictionCache_, [&](const auto& entry) {
    return entry.first == parameters && entry.second->size() >= frameCount;
  });
  if (found != predictionCache_.end()) {
    predictionCache_.splice(predictionCache_.begin(), predictionCache_, found);
  } else {
    predictionCache_.emplace_front(parameters, std::make_shared<Predictions>(problem_.predict(
                                                   parameters, problem_.observedFrames.first(frameCount))));
    predictionCost_ += square(static_cast<double>(frameCount) /
                              static_cast<double>(problem_.observedFrames.size()));  // Late frames cost most.
    const Image& firstImage = problem_.observedFrames[0].actual;
    const double bytes = estimateGridBytes(firstImage.size()) * firstImage.getChannelCount() *
                         static_cast<double>(problem_.observedFrames.size());
    if (predictionCache_.size() > static_cast<size_t>(std::clamp(kMaxCacheBytes / bytes, 1.0, 48.0))) {
      predictionCache_.pop_back();
    }
  }
  return predictionCache_.front().second;
}

Residual HypothesisEvaluator::computeResidual(const Hypothesis& hypothesis, size_t frameCount,
                                              Eigen::VectorXd* residuals) {
  const OutputTransform& output = hypothesis.output;
  const std::shared_ptr<const Predictions> predictions = getPredictions(hypothesis.parameters, frameCount);
  constexpr int kResidualsPerFrame = 4 * 4 * kSamplesPerDistribution;
  if (residuals != nullptr) residuals->setZero(static_cast<int>(frameCount) * kResidualsPerFrame);
  RegressionSums regression;
  for (size_t n = 0; n < frameCount; ++n) {
    const SampledFrame& sampledFrame = sampledFrames_[n];
    const Image& actual = sampledFrame.observed->actual;
    const std::optional<Image>& image = (*predictions)[n];
    if (!image || !canApplyTransform(output, image, actual)) continue;
    int residualIndex = static_cast<int>(n) * kResidualsPerFrame - 4;
    for (const Size2& position : sampledFrame.samples) {
      residualIndex += 4;
      const std::optional<Texel> texel = output.fetchSourceTexel(*image, position.x(), position.y());
      if (!texel) continue;
      const Texel predicted =
          output.convertTexel(*texel, image->getChannelCount(), getAlpha(actual, position.x(), position.y()));
      for (int c = 0; c < image->getChannelCount(); ++c) {
        const double value = actual[output.channels[c]](position.x(), position.y());
        const double weight = sampledFrame.weights[output.channels[c]];
        if (!std::isfinite(value)) continue;
        regression.addSample(weight, predicted[c], value);
        if (residuals != nullptr) (*residuals)[residualIndex + c] = weight * (predicted[c] - value);
      }
    }
  }
  return regression.computeResidual();
}

FitResult HypothesisEvaluator::evaluateAllTexels(const Hypothesis& hypothesis) {
  const std::shared_ptr<const Predictions> predictions =
      getPredictions(hypothesis.parameters, getFrameCount());
  FitResult result{.isWithinTolerance = true, .frames = {}};
  ErrorSums errorSums;
  for (size_t n = 0; n < getFrameCount(); ++n) {
    const ObservedFrame& observed = *sampledFrames_[n].observed;
    const std::optional<Image>& image = (*predictions)[n];
    const std::optional<Image>& nominal = (*nominalPredictions_)[n];
    if (!image || !canApplyTransform(hypothesis.output, image, observed.actual)) continue;
    const PredictedFrame predictedFrame(hypothesis.output, *image, observed, problem_.predictionTolerance);
    result.isWithinTolerance =
        result.isWithinTolerance && compareFrame(predictedFrame.predicted, predictedFrame.actual,
                                                 problem_.observationTolerance, &predictedFrame.extraLimit)
                                        .passed;
    result.frames.push_back(observed.frame);
    for (int c = 0; c < image->getChannelCount(); ++c) {
      errorSums.addChannel(
          predictedFrame, c, sampledFrames_[n].weights[hypothesis.output.channels[c]],
          nominal && canApplyTransform({}, nominal, observed.actual) ? &(*nominal)[c] : nullptr,
          observed.actual[c]);
    }
  }
  // A hypothesis must explain the variance of the images; otherwise a gain of zero would fit any blank image.
  constexpr double kMaxRelativeResidual = 0.35;
  const bool isSignificant =
      result.frames.size() >= std::min<size_t>(2, getFrameCount()) &&
      errorSums.weightedAfter < square(kMaxRelativeResidual) * errorSums.weightedVariance;
  if (!isSignificant) return {};
  const double noise = square(kMinError) * errorSums.weightedVariance;
  result.errorRatio = std::sqrt((errorSums.weightedAfter + noise) / (errorSums.weightedBefore + noise));
  result.rmseBefore = std::sqrt(errorSums.unweightedBefore / errorSums.count);
  result.rmseAfter = std::sqrt(errorSums.unweightedAfter / errorSums.count);
  return result;
}

}  // namespace tarn::diagnosis
