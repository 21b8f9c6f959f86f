#include <dlfcn.h>

// libtarn has a private, static libstdc++, and its caller usually has the shared one. Each keeps its own
// per-thread count of exceptions in flight, so an `Error` thrown here and caught there would leave the
// caller's `std::uncaught_exceptions()` negative. The linker's `--wrap` sends the private copy to the shared
// one's state, whose layout the Itanium C++ ABI fixes. OpenImageIO has always loaded that library.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker dictates these names.
extern "C" void* __wrap___cxa_get_globals() {
  static const auto kGetState = reinterpret_cast<void* (*)()>(dlsym(RTLD_DEFAULT, "__cxa_get_globals"));
  return kGetState();
}

extern "C" void* __wrap___cxa_get_globals_fast() { return __wrap___cxa_get_globals(); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
