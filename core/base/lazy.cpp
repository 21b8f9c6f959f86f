#include "core/base/lazy.h"

#include <tbb/collaborative_call_once.h>

namespace tarn {

struct Once::Flag {
  tbb::collaborative_once_flag flag;
};

Once::Once() : flag_(std::make_unique<Flag>()) {}
Once::~Once() = default;

void Once::run(const std::function<void()>& job) { tbb::collaborative_call_once(flag_->flag, job); }

}  // namespace tarn
