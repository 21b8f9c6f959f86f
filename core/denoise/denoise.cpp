#include "core/denoise/denoise.h"

#include <cstdlib>
#include <filesystem>
#include <format>
#include <memory>

#include <dlfcn.h>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/profile.h"

// Open Image Denoise is loaded at run time, through its stable C interface. A build or a package then works
// with or without it, and the other libraries of its conda-forge prefix never shadow the system's.
namespace tarn {
namespace {

constexpr int kDenoiserMegabytes = 1'024;  // Above this limit, the denoiser works in tiles.
constexpr int kOidnCpuDevice = 1;
constexpr int kOidnFloat3 = 3;

/// Returns the library search path. An empty entry means the dynamic linker's default search.
std::vector<std::filesystem::path> listDenoiserDirectories() {
  if (const char* prefix = std::getenv("TARN_DENOISER_PREFIX")) {
    return {std::filesystem::path(prefix) / "lib"};
  }
  const std::filesystem::path executable = std::filesystem::read_symlink("/proc/self/exe");
  return {TARN_DENOISER_DIRECTORY, executable.parent_path() / "conda-forge/lib", ""};
}

void* loadDenoiser() {
  static void* const kLibrary = [] {
    for (const std::filesystem::path& directory : listDenoiserDirectories()) {
      if (void* library = dlopen((directory / "libOpenImageDenoise.so.2").c_str(), RTLD_NOW)) return library;
    }
    throw InputError(std::format(
        "--denoise needs Open Image Denoise 2 ({}). ./run installs it if micromamba or conda is on the PATH. "
        "Or install it yourself:\n"
        "  micromamba create -p ~/oidn -c conda-forge openimagedenoise\n"
        "  export TARN_DENOISER_PREFIX=~/oidn",
        dlerror()));
  }();
  return kLibrary;
}

/// The types of `arguments` must be exactly those of the C function's parameters.
template <class Result = void, class... Arguments>
Result callDenoiser(const char* functionName, Arguments... arguments) {
  void* const function = dlsym(loadDenoiser(), functionName);
  if (function == nullptr) throw RunError(std::format("Open Image Denoise has no function {}", functionName));
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

void checkDenoiserDevice(void* device) {
  if (const char* message = ""; callDenoiser<int>("oidnGetDeviceError", device, &message) != 0) {
    throw RunError(std::format("Open Image Denoise failed: {}", message));
  }
}

/// Albedo and normals are not passed as guides: they describe the water surface, and would blur everything
/// under it.
void denoiseInPlace(void* colors, size_t width, size_t height) {
  using Handle = std::unique_ptr<void, void (*)(void*)>;
  const Handle device(callDenoiser<void*>("oidnNewDevice", kOidnCpuDevice),
                      [](void* handle) { callDenoiser("oidnReleaseDevice", handle); });
  checkDenoiserDevice(device.get());
  callDenoiser("oidnSetDeviceInt", device.get(), "numThreads", getThreadCount());
  callDenoiser("oidnSetDeviceBool", device.get(), "setAffinity", false);
  callDenoiser("oidnCommitDevice", device.get());

  const Handle filter(callDenoiser<void*>("oidnNewFilter", device.get(), "RT"),
                      [](void* handle) { callDenoiser("oidnReleaseFilter", handle); });
  constexpr size_t kPacked = 0;  // No offset, and no gaps between pixels or rows.
  for (const char* role : {"color", "output"}) {
    callDenoiser("oidnSetSharedFilterImage", filter.get(), role, colors, kOidnFloat3, width, height, kPacked,
                 kPacked, kPacked);
  }
  callDenoiser("oidnSetFilterBool", filter.get(), "hdr", true);
  callDenoiser("oidnSetFilterInt", filter.get(), "maxMemoryMB", kDenoiserMegabytes);
  callDenoiser("oidnCommitFilter", filter.get());
  callDenoiser("oidnExecuteFilter", filter.get());
  checkDenoiserDevice(device.get());
}

}  // namespace

double estimateDenoiserMemory(const Size2& size) {
  constexpr double kGridCount = 6;  // A copy, and the result.
  return kGridCount * estimateGridBytes(size) + kDenoiserMegabytes * 0x1p20;
}

void requireDenoiser() { loadDenoiser(); }

Image denoiseImage(const Image& radiance) {
  const ScopedTimer timer("denoising");
  const size_t width = radiance.width();
  std::vector<Rgb> colors(width * radiance.height());
  parallelFor(radiance.height(), [&](int j) {
    for (int i = 0; i < radiance.width(); ++i) colors[j * width + i] = radiance.getRgb(i, j);
  });
  denoiseInPlace(colors.data(), width, radiance.height());
  return generateImage(radiance.size(), 3, [&](int i, int j) { return colors[j * width + i]; });
}

}  // namespace tarn
