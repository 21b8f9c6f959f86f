#include <format>
#include <numeric>

#include "core/sim/ripple/replay.h"
#include "tests/check/mutants.h"
#include "tests/support/naive_solvers.h"

namespace tarn::test {
namespace {

std::vector<int> createFrameRange(int lastFrame) {
  std::vector<int> frames(lastFrame);
  std::ranges::iota(frames, 1);
  return frames;
}

bool hasFaultPrefix(const FaultSet& faults, std::string_view prefix) {
  return std::ranges::any_of(faults, [&](const std::string& fault) { return fault.starts_with(prefix); });
}

float readOrZero(const Grid& grid, int i, int j) {
  return i >= 0 && j >= 0 && i < grid.width() && j < grid.height() ? grid(i, j) : 0;
}

/// Returns a frame function that caches the state of `port` after each step, and runs more steps for a later
/// frame.
template <class Port>
std::function<Image(int)> createFrameEvaluator(const std::shared_ptr<Port>& port) {
  return [port, states = std::vector<Image>()](int frame) mutable {
    const auto step = static_cast<size_t>(port->scene.time.getFrameStep(frame));
    while (states.size() <= step) states.push_back(port->runStep(static_cast<int>(states.size())));
    return states[step];
  };
}

class RipplePort {
 public:
  const Scene scene;

  RipplePort(const Mutant& mutant, FaultSet faults, TestRng& rng)
      : scene(parseScene(mutant.sceneText)),
        faults_(std::move(faults)),
        settings_(scene.ripple),
        format_(mutant.target) {
    if (hasFault("damping")) {
      settings_.damping = chooseRandom(rng, {0.9, 0.96, settings_.damping - 0.005, 0.999});
    }
    if (hasFault("damping/slight")) settings_.damping -= 2e-4;
    if (hasFault("unstable/damping")) settings_.damping = 1.02;
    if (hasFault("wave_speed")) settings_.c2 *= rng.getReal(0.6, 0.95);
    if (hasFault("unstable")) settings_.c2 = rng.getReal(0.55, 1);
    if (hasFault("tap_stride")) tapStride_ = Size2::Constant(rng.getInt(2, 3));
    if (hasFault("tap_stride/aspect")) tapStride_ = {1, 2};
    if (hasFault("other_solver")) {
      settings_.solver = settings_.solver == Solver::Velocity ? Solver::Courant : Solver::Velocity;
    }
    if (hasFault("boundary")) {
      settings_.boundary =
          static_cast<Boundary>((static_cast<int>(settings_.boundary) + rng.getInt(1, 2)) % 3);
    }
    if (hasFault("rounding_mode")) format_.storage = Storage::F16Rtz;
    if (hasFault("quantized/loop")) format_.storage = Storage::F16;
    if (hasFault("level_drift")) drift_ = chooseRandom(rng, {2e-5F, 1e-4F, 1e-3F});
  }

  Image runStep(int step) {
    if (step > 0) scrollAndAddSources(step);
    for (int n = 0; step > 0 && n < (hasFault("step_count/solver") ? 2 : 1); ++n) updateHeights();
    return Image(h_);
  }

 private:
  [[nodiscard]] bool hasFault(const char* fault) const { return faults_.contains(fault); }

  void scrollAndAddSources(int step) {
    const auto getWindowOffset = [&](int stepIndex) {
      return scene.ripple.grid.computeScrollOffset(
          scene.getTargetPosition({0}, scene.time.getStepTime(stepIndex)).head<2>());
    };
    const Size2 scrollOffset =
        (getWindowOffset(step) - getWindowOffset(step - 1)).cast<int>() * (hasFault("scroll_sign") ? -1 : 1);
    for (Grid* grid : {&h_, &p_, &v_, &older_}) grid->scroll(settings_.follow ? scrollOffset : Size2::Zero());
    const Grid zero(h_.size());
    const RippleState added = sources_.applySources(step, {zero, zero, zero});
    forEachTexel(h_.size(), [&](int i, int j) {
      const int row = hasFault("flip_y/sources") ? h_.height() - 1 - j : j;
      h_(i, j) = quantizeNaive(format_, h_(i, j) + added.current(i, row));
      if (!hasFault("other/kick")) p_(i, j) = quantizeNaive(format_, p_(i, j) + added.previous(i, row));
    });
  }

  [[nodiscard]] float fetchTexel(const Grid& grid, int i, int j) const {
    if (settings_.boundary == Boundary::Zero) return readOrZero(grid, i, j);
    if (settings_.boundary == Boundary::Wrap) {
      return grid((i + grid.width()) % grid.width(), (j + grid.height()) % grid.height());
    }
    return grid(std::clamp(i, 0, grid.width() - 1), std::clamp(j, 0, grid.height() - 1));
  }

  void updateHeights() {
    const auto damping = static_cast<float>(settings_.damping);
    const auto c2 = static_cast<float>(settings_.c2);
    const Grid& previous = hasFault("wrong_history") ? h_ : p_;
    const Grid& subtracted = hasFault("wrong_history/rotation") ? older_ : previous;
    const bool isFlipped = hasFault("flip_y/loop");
    const bool isClamped = hasFault("clamped_negative/loop");
    const bool isNonlinear = hasFault("other/nonlinear");
    Grid next = h_;
    const Grid& source = hasFault("in_place") ? next : h_;
    forEachTexel(h_.size(), [&](int i, int row) {
      const int j = isFlipped ? h_.height() - 1 - row : row;
      const float sum = fetchTexel(source, i, j + tapStride_.y()) +
                        fetchTexel(source, i - tapStride_.x(), j) +
                        fetchTexel(source, i, j - tapStride_.y()) + fetchTexel(source, i + tapStride_.x(), j);
      float height = std::fma(c2, sum, (2 - 4 * c2) * h_(i, j) - subtracted(i, j)) * damping;
      if (settings_.solver == Solver::Velocity) {
        v_(i, j) = quantizeNaive(format_, std::fma(c2, sum - 4 * h_(i, j), v_(i, j)) * damping);
        height = h_(i, j) + v_(i, j);
      }
      if (isNonlinear) height = 0.8F * height + 0.2F * std::min(height, h_(i, j));
      next(i, row) = quantizeNaive(format_, isClamped ? std::max(0.0F, height) : height + drift_);
    });
    older_ = std::exchange(p_, std::exchange(h_, next));
  }

  FaultSet faults_;
  RippleSettings settings_;
  TexelFormat format_;
  RippleReplay sources_{scene};
  Size2 tapStride_ = Size2::Ones();
  float drift_ = 0;
  Grid h_{scene.ripple.grid.resolution}, p_ = h_, v_ = h_, older_ = h_;
};

class TrailPort {
 public:
  const Scene scene;

  TrailPort(const Mutant& mutant, FaultSet faults)
      : scene(parseScene(mutant.sceneText)), faults_(std::move(faults)), format_(mutant.target) {
    if (faults_.contains("fade_stall/undeclared")) format_.storage = Storage::Unorm8;
  }

  Image runStep(int step) {
    if (step == 0) return Image(memory_);
    const GridDomain window = getWindow(step);
    const Vec2 scrollOffset =
        (window.center - getWindow(step - 1).center).cwiseQuotient(window.getTexelSize()) *
        (faults_.contains("scroll_sign") ? -1 : 1);
    const auto fade = static_cast<float>(scene.trail.fade * (faults_.contains("damping") ? 2 : 1));
    const bool fromCorner = faults_.contains("stamp_offset");
    const bool isFlipped = faults_.contains("flip_y/sources");
    const std::array<Vec2, 2> actors{getActorPosition(0, step), getActorPosition(1, step)};
    const Grid previous = memory_;
    forEachTexel(previous.size(), [&](int i, int j) {
      double stamp = 0;
      for (const Vec2& actor : actors) {
        const Vec2 center = actor + Vec2::Constant(fromCorner ? kRadius : 0);
        const Vec2 point = window.getTexelCenter(i, isFlipped ? previous.height() - 1 - j : j);
        stamp =
            std::max(stamp, std::sqrt(std::max(0.0, 1 - (point - center).squaredNorm() / square(kRadius))));
      }
      memory_(i, j) = quantizeNaive(
          format_, std::min(1.0F, std::max(0.0F, sampleBilinear(previous, Vec2(i, j) + scrollOffset) - fade) +
                                      static_cast<float>(stamp)));
    });
    return Image(memory_);
  }

  static constexpr double kRadius = 0.33;

 private:
  [[nodiscard]] Vec2 getActorPosition(size_t actor, int step) const {
    return scene.getTargetPosition({actor}, scene.time.getStepTime(step)).head<2>();
  }

  [[nodiscard]] GridDomain getWindow(int step) const {
    const GridDomain& grid = scene.trail.grid;
    if (!scene.trail.follow) return grid;
    return scene.trail.snap ? grid.translateByTexels(grid.computeScrollOffset(getActorPosition(0, step)))
                            : GridDomain{getActorPosition(0, step), grid.size, grid.resolution};
  }

  static float sampleBilinear(const Grid& grid, const Vec2& position) {
    double sum = 0;
    for (const Size2& corner : {Size2(0, 0), Size2(1, 0), Size2(0, 1), Size2(1, 1)}) {
      const Size2 texel = position.array().floor().cast<int>() + corner;
      sum += (1 - (position.array() - texel.cast<double>()).abs()).prod() *
             readOrZero(grid, texel.x(), texel.y());
    }
    return static_cast<float>(sum);
  }

  FaultSet faults_;
  TexelFormat format_;
  Grid memory_{scene.trail.grid.resolution};
};

std::string formatRandomPath(TestRng& rng, double z) {
  const Vec3 from = rng.getPoint(0.5);
  return std::format(
      "path = [{{ time = 0, position = [{0}, {1}, {4}] }}, {{ time = 0.5, position = [{2}, {3}, {4}] }}]\n",
      from.x(), from.y(), from.x() + chooseRandom(rng, {-0.8, 0.7}),
      from.y() + chooseRandom(rng, {-0.5, 0.6}), z);
}

std::string formatRandomGrid(TestRng& rng, const FaultSet& faults) {
  const int width = rng.getInt(32, 56);
  const int height =
      hasFaultPrefix(faults, "transpose") || rng.getInt(0, 2) == 0 ? width : rng.getInt(32, 56);
  return std::format("resolution = [{}, {}]\nsize = [{}, {}]\n", width, height, width * 0.11, height * 0.11);
}

}  // namespace

Mutant createRippleMutant(const FaultSet& faults, TestRng& rng) {
  const bool dumpsEveryStep = rng.getInt(0, 2) > 0 || hasFaultPrefix(faults, "damping/slight");
  const int frameCount = dumpsEveryStep ? 30 : 15;
  // The velocity solver has no previous heights in which to inject a fault.
  const bool needsPreviousHeights =
      hasFaultPrefix(faults, "wrong_history") || hasFaultPrefix(faults, "other/kick") ||
      hasFaultPrefix(faults, "flip_y/loop") || hasFaultPrefix(faults, "damping/slight");
  const char* solver =
      needsPreviousHeights ? "classic" : chooseRandom(rng, {"classic", "classic", "courant", "velocity"});
  Mutant mutant{
      std::format("time = {{ fps = {}, frames = {} }}\n[ripple]\n{}solver = '{}'\ndamping = {}\nboundary = "
                  "'{}'\ncapture.gain = -0.003\n{}",
                  2 * frameCount, frameCount, formatRandomGrid(rng, faults), solver,
                  chooseRandom(rng, {0.985, 0.99, 0.975}),
                  chooseRandom(rng, {"clamp", "clamp", "wrap", "zero"}),
                  hasFaultPrefix(faults, "scroll_sign") || rng.getInt(0, 3) == 0 ? "follow = 'ball'\n" : ""),
      "ripple_height",
      {},
      createFrameRange(frameCount),
      {}};
  for (int n = rng.getInt(1, 3); n > 0; --n) {
    mutant.sceneText +=
        std::format("[[ripple.drops]]\ntime = {}\nposition = [{}, {}]\nradius = {}\nstrength = {}\n",
                    rng.getReal(0, 0.1), chooseRandom(rng, {-1, 1}) * rng.getReal(0.7, 1.3),
                    rng.getReal(-1.3, 1.3), rng.getReal(0.3, 0.6), chooseRandom(rng, {0.02, -0.05, 0.2}));
  }
  mutant.sceneText += std::format("[[actors]]\nname = 'ball'\ninteracts = {}\n{}", rng.getInt(0, 1) == 0,
                                  formatRandomPath(rng, 0));

  mutant.target.storage = chooseRandom(rng, {Storage::F32, Storage::F32, Storage::F16, Storage::F16Rtz});
  if (hasFaultPrefix(faults, "quantized")) mutant.target.storage = Storage::F32;
  if (hasFaultPrefix(faults, "rounding_mode")) mutant.target.storage = Storage::F16;
  mutant.computeFrame = createFrameEvaluator(std::make_shared<RipplePort>(mutant, faults, rng));
  return mutant;
}

Mutant createTrailMutant(const FaultSet& faults, TestRng& rng) {
  const bool hasFadeStall = hasFaultPrefix(faults, "fade_stall");
  Mutant mutant{
      std::format("time = {{ fps = {}, frames = 15 }}\n[trail]\n{}fade = {}\nsnap = {}\n{}",
                  chooseRandom(rng, {30, 60}), formatRandomGrid(rng, faults),
                  hasFadeStall ? 0.0015 : chooseRandom(rng, {0.01, 0.03}), rng.getInt(0, 1) == 0,
                  hasFaultPrefix(faults, "scroll_sign") || rng.getInt(0, 1) == 0 ? "follow = 'first'\n" : ""),
      "trail_memory",
      {},
      createFrameRange(15),
      {}};
  for (const char* name : {"first", "second"}) {
    mutant.sceneText += std::format("[[actors]]\nname = '{}'\nradius = {}\n{}", name, TrailPort::kRadius,
                                    formatRandomPath(rng, 0.3));
  }
  // The second actor stays inside the window, wherever the first actor moves the window.
  mutant.sceneText.replace(mutant.sceneText.rfind("time = 0.5"), 10, "time = 2.0");
  mutant.sceneText.replace(mutant.sceneText.find("time = 0.5"), 10, "time = 0.7");
  mutant.target.storage = hasFadeStall || hasFaultPrefix(faults, "quantized")
                              ? Storage::F32
                              : chooseRandom(rng, {Storage::F32, Storage::F16, Storage::Unorm16});
  if (faults.contains("fade_stall")) mutant.target.storage = Storage::Unorm8;
  mutant.computeFrame = createFrameEvaluator(std::make_shared<TrailPort>(mutant, faults));
  return mutant;
}

}  // namespace tarn::test
