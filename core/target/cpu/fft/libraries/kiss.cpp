// KISS FFT, for builds that may not hold GPL code. It takes a line at a time, in double precision.
#include <kissfft/kissfft.hh>

#include <bit>
#include <numbers>

#include "target/cpu/fft/library_plan.hpp"

namespace wavefuse::core::cpu {
namespace {

using Complex = std::complex<double>;
using Dimensions = std::vector<TileTransform::Dimension>;

// For other factors, the library takes quadratic time and is not thread-safe.
bool is_smooth(std::size_t length) {
  for (const std::size_t factor : {2, 3, 5}) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

// A forward transform of any length: directly, or as Bluestein's convolution with a chirp.
class LineFft {
 public:
  explicit LineFft(std::size_t length)
      : length_(length), size_(is_smooth(length) ? length : std::bit_ceil(2 * length - 1)), fft_(size_, false) {
    if (size_ == length) return;
    std::vector<Complex> taps(size_);
    for (std::size_t i = 0, square = 0; i < length; square = (square + 2 * i + 1) % (2 * length), ++i) {
      chirp_.push_back(std::polar(1.0, -std::numbers::pi * static_cast<double>(square) / static_cast<double>(length)));
      taps[i] = taps[(size_ - i) % size_] = conj(chirp_[i]) / static_cast<double>(size_);
    }
    response_.resize(size_);
    fft_.transform(taps.data(), response_.data());
  }

  // Both have this size, and the line is at the start of the first.
  std::size_t size() const { return size_; }
  void run(std::vector<Complex>& line, std::vector<Complex>& spare) const {
    if (length_ == 1) return;
    if (chirp_.empty()) {
      fft_.transform(line.data(), spare.data());
      return line.swap(spare);
    }
    for (std::size_t i = 0; i < size_; ++i) line[i] = i < length_ ? line[i] * chirp_[i] : 0;
    fft_.transform(line.data(), spare.data());
    for (std::size_t i = 0; i < size_; ++i) spare[i] = conj(spare[i] * response_[i]);
    fft_.transform(spare.data(), line.data());
    for (std::size_t i = 0; i < length_; ++i) line[i] = conj(line[i]) * chirp_[i];
  }

 private:
  std::size_t length_;
  std::size_t size_;
  kissfft<double> fft_;
  std::vector<Complex> chirp_;
  std::vector<Complex> response_;
};

// The transforms along one axis.
struct Pass {
  FftKind kind;
  TileTransform::Dimension axis;
  Dimensions others;
  bool reads_output;
  bool writes_input;
  LineFft fft;
};

// A real axis is transformed first on the way to a spectrum, and last on the way back. The others go in place.
std::vector<Pass> passes_for(const TileTransform& problem) {
  const bool real = problem.kind == FftKind::real_forward || problem.kind == FftKind::real_inverse;
  const bool backwards = problem.kind == FftKind::real_inverse;
  const FftKind inner = backwards || problem.kind == FftKind::inverse ? FftKind::inverse : FftKind::forward;
  const std::size_t last = problem.axes.size() - 1;
  std::vector<Pass> passes;
  for (std::size_t i = 0; i <= last; ++i) {
    const std::size_t axis = backwards ? i : last - i;
    const bool in_place = axis != last;
    Dimensions all = problem.axes;
    if (real && in_place) all[last].length = all[last].length / 2 + 1;
    all.insert(all.end(), problem.batch.begin(), problem.batch.end());
    for (auto& each : all) {
      if (in_place) each.input_stride = each.output_stride = backwards ? each.input_stride : each.output_stride;
    }
    const TileTransform::Dimension along = all[axis];
    all.erase(all.begin() + static_cast<std::ptrdiff_t>(axis));
    passes.push_back({in_place ? inner : problem.kind, along, std::move(all), in_place && !backwards,
                      in_place && backwards, LineFft(along.length)});
  }
  return passes;
}

template <class T>
void transform_line(const Pass& pass, const T* from, T* to, std::vector<Complex>& line, std::vector<Complex>& spare) {
  const auto [length, from_stride, to_stride] = pass.axis;
  // An inverse is a forward transform between two conjugations.
  const double sign = pass.kind == FftKind::inverse || pass.kind == FftKind::real_inverse ? -1 : 1;
  for (std::int64_t i = 0; i < length; ++i) {
    if (pass.kind == FftKind::real_forward) {
      line[i] = from[i * from_stride];
    } else if (pass.kind == FftKind::real_inverse && 2 * i > length) {
      line[i] = conj(line[length - i]);
    } else {
      line[i] = {from[2 * i * from_stride], sign * from[2 * i * from_stride + 1]};
    }
  }
  if (pass.kind == FftKind::real_inverse) {
    line[0].imag(0);
    if (length % 2 == 0) line[length / 2].imag(0);
  }
  pass.fft.run(line, spare);
  for (std::int64_t i = 0; i < (pass.kind == FftKind::real_forward ? length / 2 + 1 : length); ++i) {
    if (pass.kind == FftKind::real_inverse) {
      to[i * to_stride] = static_cast<T>(line[i].real());
    } else {
      to[2 * i * to_stride] = static_cast<T>(line[i].real());
      to[2 * i * to_stride + 1] = static_cast<T>(sign * line[i].imag());
    }
  }
}

template <class T>
void execute(void* plan, void* input, void* output) {
  for (const Pass& pass : *static_cast<const std::vector<Pass>*>(plan)) {
    std::vector<Complex> line(pass.fft.size());
    std::vector<Complex> spare(line.size());
    std::int64_t lines = 1;
    for (const auto& other : pass.others) lines *= other.length;
    for (std::int64_t number = 0; number < lines; ++number) {
      const T* from = static_cast<const T*>(pass.reads_output ? output : input);
      T* to = static_cast<T*>(pass.writes_input ? input : output);
      std::int64_t rest = number;
      for (const auto& [length, input_stride, output_stride] : pass.others) {
        from += rest % length * input_stride * (pass.kind == FftKind::real_forward ? 1 : 2);
        to += rest % length * output_stride * (pass.kind == FftKind::real_inverse ? 1 : 2);
        rest /= length;
      }
      transform_line(pass, from, to, line, spare);
    }
  }
}

LibraryPlan plan_transform(const TileTransform& problem, bool /*measure*/) {
  return {std::make_shared<std::vector<Pass>>(passes_for(problem)), problem.wide ? execute<double> : execute<float>};
}

const FftLibrary kiss{"KISS FFT", plan_transform};

}  // namespace
}  // namespace wavefuse::core::cpu

const wavefuse::core::cpu::FftLibrary* wavefuse_fft_library() { return &wavefuse::core::cpu::kiss; }
