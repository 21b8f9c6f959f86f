#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "core/base/image.h"
#include "core/base/storage.h"

namespace tarn {

/// A sequence whose frames are generated or read on demand, in any order.
struct FrameSequence {
  std::vector<int> numbers;  ///< Ascending.
  std::function<Image(int)> readFrame;
  Storage storage = Storage::F32;  ///< The files' format, if read from files.

  [[nodiscard]] bool contains(int number) const { return std::ranges::binary_search(numbers, number); }
};

/// Caches the first frames that are read, up to a fixed memory budget.
class FrameCache {
 public:
  explicit FrameCache(const FrameSequence& frames) : frames_(frames) {}

  Image readFrame(int number) {
    if (const auto found = cached_.find(number); found != cached_.end()) return found->second;
    Image image = frames_.readFrame(number);
    remainingBytes_ -= estimateGridBytes(image.size()) * image.getChannelCount();
    if (remainingBytes_ > 0) cached_.emplace(number, image);
    return image;
  }

 private:
  const FrameSequence& frames_;
  std::map<int, Image> cached_;
  double remainingBytes_ = 256e6;
};

}  // namespace tarn
