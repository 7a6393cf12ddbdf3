#include "target/cpu/fft/library_plan.hpp"

#include <dlfcn.h>
#include <fftw3.h>

#include <mutex>

#include "ir/dtype.hpp"
#include "plan/host_buffer.hpp"
#include "target/cache/disk_cache.hpp"
#include "target/cpu/machine.hpp"

namespace wavefuse::core::cpu {
namespace {

template <class T>
struct Library;

#define WAVEFUSE_FFTW_LIBRARY(Real, prefix)                                   \
  template <>                                                                 \
  struct Library<Real> {                                                      \
    using Plan = prefix##_plan;                                               \
    using Complex = prefix##_complex;                                         \
    static constexpr auto name = #prefix;                                     \
    static constexpr auto plan_complex = prefix##_plan_guru64_dft;            \
    static constexpr auto plan_forward = prefix##_plan_guru64_dft_r2c;        \
    static constexpr auto plan_inverse = prefix##_plan_guru64_dft_c2r;        \
    static constexpr auto run_complex = prefix##_execute_dft;                 \
    static constexpr auto run_forward = prefix##_execute_dft_r2c;             \
    static constexpr auto run_inverse = prefix##_execute_dft_c2r;             \
    static constexpr auto destroy = prefix##_destroy_plan;                    \
    static constexpr auto import_wisdom = prefix##_import_wisdom_from_string; \
    static constexpr auto export_wisdom = prefix##_export_wisdom;             \
  }
WAVEFUSE_FFTW_LIBRARY(float, fftwf);
WAVEFUSE_FFTW_LIBRARY(double, fftw);

// Of FFTW's functions, only those that run a plan are thread-safe.
std::mutex planner;

// A host program, such as Octave, may have told the FFTW that it shares with us to plan for several threads. Tiles are
// already spread over ours.
class OneThread {
 public:
  explicit OneThread(const std::string& prefix) {
    for (const char* flavour : {"_threads.so.3", "_omp.so.3"}) {
      void* library = dlopen(("libfftw3" + prefix.substr(4) + flavour).c_str(), RTLD_LAZY | RTLD_NOLOAD);
      if (library == nullptr) continue;
      library_ = {library, dlclose};
      const auto get = reinterpret_cast<int (*)()>(dlsym(library, (prefix + "_planner_nthreads").c_str()));
      set_ = reinterpret_cast<void (*)(int)>(dlsym(library, (prefix + "_plan_with_nthreads").c_str()));
      if (get != nullptr && set_ != nullptr) threads_ = get();
      break;
    }
    if (threads_ > 1) set_(1);
  }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() {
    if (threads_ > 1) set_(threads_);
  }

 private:
  std::shared_ptr<void> library_;
  void (*set_)(int) = nullptr;
  int threads_ = 1;
};

template <class T>
std::string wisdom_key() {
  return std::string(fftw_version) + "\n" + Library<T>::name + "\n" + processor_name();
}

template <class T>
void load_wisdom() {
  if (const auto wisdom = DiskCache("wisdom").find(wisdom_key<T>())) Library<T>::import_wisdom(wisdom->c_str());
}

template <class T>
void save_wisdom() {
  load_wisdom<T>();  // another process may have added some
  std::string wisdom;
  Library<T>::export_wisdom([](char letter, void* text) { static_cast<std::string*>(text)->push_back(letter); },
                            &wisdom);
  DiskCache("wisdom").store(wisdom_key<T>(), wisdom);
}

std::vector<fftw_iodim64> dimensions(const std::vector<TileTransform::Dimension>& list) {
  std::vector<fftw_iodim64> result;
  result.reserve(list.size());
  for (const auto& [length, input_stride, output_stride] : list)
    result.push_back({length, input_stride, output_stride});
  return result;
}

template <class T>
typename Library<T>::Plan plan_with(const TileTransform& problem, void* input, void* output, unsigned flags) {
  using Complex = typename Library<T>::Complex;
  const auto axes = dimensions(problem.axes);
  const auto batch = dimensions(problem.batch);
  const OneThread alone(Library<T>::name);
  const auto call = [&](auto function, auto... rest) {
    return function(static_cast<int>(axes.size()), axes.data(), static_cast<int>(batch.size()), batch.data(), rest...,
                    flags | FFTW_DESTROY_INPUT);
  };
  if (problem.kind == FftKind::real_forward) {
    return call(Library<T>::plan_forward, static_cast<T*>(input), static_cast<Complex*>(output));
  }
  if (problem.kind == FftKind::real_inverse) {
    return call(Library<T>::plan_inverse, static_cast<Complex*>(input), static_cast<T*>(output));
  }
  const int sign = problem.kind == FftKind::forward ? FFTW_FORWARD : FFTW_BACKWARD;
  return call(Library<T>::plan_complex, static_cast<Complex*>(input), static_cast<Complex*>(output), sign);
}

template <class T>
std::shared_ptr<void> make_plan(const TileTransform& problem, bool measure) {
  // Only measuring touches these.
  const HostBuffer input(problem.bytes);
  const HostBuffer spare(problem.in_place ? 0 : problem.bytes);
  void* output = problem.in_place ? input.data() : spare.data();

  std::unique_lock lock(planner);
  static bool loaded = false;
  if (!std::exchange(loaded, true)) load_wisdom<T>();
  auto plan = plan_with<T>(problem, input.data(), output, measure ? FFTW_MEASURE | FFTW_WISDOM_ONLY : FFTW_ESTIMATE);
  if (plan == nullptr && measure) {
    plan = plan_with<T>(problem, input.data(), output, FFTW_MEASURE);
    save_wisdom<T>();
  }
  lock.unlock();
  if (plan == nullptr) throw Error(Fault::running, "FFTW could not plan a transform");
  return {plan, [](auto done) {
            const std::lock_guard guard(planner);
            Library<T>::destroy(done);
          }};
}

template <class T, auto Run, class Input, class Output>
void execute(void* plan, void* input, void* output) {
  Run(static_cast<typename Library<T>::Plan>(plan), static_cast<Input*>(input), static_cast<Output*>(output));
}

LibraryPlan plan_transform(const TileTransform& problem, bool measure) {
  LibraryPlan result;
  with_floating_part(floating_type(false, problem.wide), [&]<class T>(T) {
    using Complex = typename Library<T>::Complex;
    result = {make_plan<T>(problem, measure), execute<T, Library<T>::run_complex, Complex, Complex>};
    if (problem.kind == FftKind::real_forward) result.execute = execute<T, Library<T>::run_forward, T, Complex>;
    if (problem.kind == FftKind::real_inverse) result.execute = execute<T, Library<T>::run_inverse, Complex, T>;
  });
  return result;
}

const FftLibrary fftw{fftw_version, plan_transform};

}  // namespace
}  // namespace wavefuse::core::cpu

const wavefuse::core::cpu::FftLibrary* wavefuse_fft_library() { return &wavefuse::core::cpu::fftw; }
