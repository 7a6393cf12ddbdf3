#include "target/cpu/fft/library_plan.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "ir/error.hpp"

namespace wavefuse::core::cpu {
namespace {

// MKL has functions with FFTW's names, which would take the place of FFTW's own. Only then does the module put its own
// libraries first, since sanitizers refuse that.
int binding() {
  for (const char* name : {"fftw_destroy_plan", "fftwf_destroy_plan"}) {
    Dl_info found{};
    if (dladdr(dlsym(RTLD_DEFAULT, name), &found) != 0 &&
        !std::filesystem::path(found.dli_fname).filename().string().starts_with("libfftw3"))
      return RTLD_DEEPBIND;
  }
  return 0;
}

}  // namespace

const FftLibrary& fft_library() {
  static const FftLibrary* const library = [] {
    Dl_info own{};
    dladdr(reinterpret_cast<const void*>(&fft_library), &own);
    const auto path = std::filesystem::path(own.dli_fname).replace_filename("libwavefuse_fft.so");
    void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | binding());
    void* const entry = module != nullptr ? dlsym(module, "wavefuse_fft_library") : nullptr;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps a message for each thread
    if (entry == nullptr) throw Error(Fault::running, std::string("cannot load the CPU's transforms: ") + dlerror());
    return reinterpret_cast<decltype(&wavefuse_fft_library)>(entry)();
  }();
  return *library;
}

}  // namespace wavefuse::core::cpu
