#include "core/base/profile.h"

#include <utility>

namespace tarn {
namespace {

thread_local Profile* activeProfile = nullptr;

}  // namespace

Profile::Profile() : outerProfile_(std::exchange(activeProfile, this)) {}

Profile::~Profile() { activeProfile = outerProfile_; }

std::map<std::string, double, std::less<>> Profile::getStageSeconds() {
  switchStage(stage_);
  return seconds_;
}

std::string_view Profile::switchStage(std::string_view stage) {
  const auto now = std::chrono::steady_clock::now();
  auto total = seconds_.find(stage_);
  if (total == seconds_.end()) total = seconds_.emplace(stage_, 0).first;
  total->second += std::chrono::duration<double>(now - std::exchange(stageStart_, now)).count();
  return std::exchange(stage_, stage);
}

ScopedTimer::ScopedTimer(std::string_view stage)
    : profile_(activeProfile), outerStage_(profile_ != nullptr ? profile_->switchStage(stage) : "") {}

ScopedTimer::~ScopedTimer() {
  if (profile_ != nullptr) profile_->switchStage(outerStage_);
}

}  // namespace tarn
