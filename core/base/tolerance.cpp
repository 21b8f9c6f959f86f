#include "core/base/tolerance.h"

#include <format>
#include <vector>

#include "core/base/text.h"

namespace tarn {

double Tolerance::computeLimit(float value, double peak) const {
  return absolute + relative * std::abs(value) + relativeToPeak * std::min(peak, maxPeak) +
         ulps * getUlpSize(storage, value);
}

Tolerance Tolerance::convertUlpsToTerms() const {
  Tolerance converted = *this;
  converted.ulps = 0;
  converted.absolute += ulps * getUlpSize(storage, 0);
  if (!isUnorm(storage)) converted.relative += ulps * getUlpSize(storage, 1);
  return converted;
}

std::string Tolerance::formatLimit() const {
  if (flip) {
    return std::format("a mean {}-FLIP of {:.3g}, and {:.3g} in any tile, at {:.4g} pixels a degree",
                       flip->isHdr ? "HDR" : "LDR", flip->mean, flip->getTileLimit(), flip->pixelsPerDegree);
  }
  std::vector<std::string> terms;
  const auto addTerm = [&](double coefficient, const std::string& unit) {
    if (coefficient > 0) terms.push_back(std::format("{:.3g}{}", coefficient, unit));
  };
  addTerm(ulps, std::format(" {} {}", getName(storage), ulps == 1 ? "step" : "steps"));
  addTerm(absolute, "");
  addTerm(relative, " of the value");
  addTerm(relativeToMaxChannel, " of the brightest channel");
  addTerm(relativeToPeak, std::isinf(maxPeak) ? " of the peak" : std::format(" of min(peak, {:g})", maxPeak));

  std::string text = terms.empty() ? "none" : joinItems(terms, " + ");
  if (degrees) text = std::format("{:.3g}°", *degrees);
  if (edgeTexels > 0) {
    text += std::format("; edges may move {} {}", edgeTexels, edgeTexels == 1 ? "texel" : "texels");
  }
  if (outlierFraction > 0) text += std::format("; {:.3g}% of texels may be over", 100 * outlierFraction);
  return text;
}

Tolerance getStorageTolerance(Storage storage) {
  // A sum that cancels keeps the error of its terms, so the limit near zero is relative to the frame's peak.
  Tolerance tolerance{.relative = 0x1p-20, .relativeToPeak = 0x1p-20, .maxPeak = 1, .storage = storage};
  if (isUnorm(storage)) {
    tolerance.ulps = 0.6;  // Direct3D's tolerance for conversion to unorm.
    tolerance.reason = std::format("{} bits are rounded to the nearest level", 8 * getTexelBytes(storage));
  } else if (getTexelBytes(storage) == 2) {
    tolerance.ulps = 1;
    tolerance.reason = "a half may be rounded to nearest or toward zero";
  } else {
    tolerance.reason = "float32 sums may be reordered or fused, which costs a few of their last bits";
  }
  return tolerance;
}

Tolerance combineTolerances(const Tolerance& a, const Tolerance& b) {
  const auto getUnitLimit = [](const Tolerance& tolerance) {
    return tolerance.computeLimit(1, 1) + tolerance.relativeToMaxChannel;
  };
  Tolerance sum = getUnitLimit(a) > getUnitLimit(b) ? a : b;
  const Tolerance finer = (getUnitLimit(a) > getUnitLimit(b) ? b : a).convertUlpsToTerms();
  if (a.ulps > 0 && b.ulps > 0 && getTexelBytes(a.storage) == getTexelBytes(b.storage) &&
      isUnorm(a.storage) == isUnorm(b.storage)) {
    sum.ulps = 1;  // Nearly equal values may still round in opposite directions.
    return sum;
  }
  sum.absolute += finer.absolute;
  sum.relative = std::max(sum.relative, finer.relative);
  sum.relativeToMaxChannel = std::max(sum.relativeToMaxChannel, finer.relativeToMaxChannel);
  return sum;
}

}  // namespace tarn
