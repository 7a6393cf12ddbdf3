// Recursive filters, in transposed direct form II. A lane is one real sequence, so complex data has twice as many.
#include <algorithm>

#include "cpu/step_runner.hpp"
#include "graph/dispatch.hpp"

namespace wavefuse::core::cpu {
namespace {

using Section = std::array<double, 5>;

constexpr std::int64_t most_lanes = 16;
constexpr std::int64_t block_length = 128;

// Neighbouring lanes of an array of shape (outer, length, inner).
struct Lanes {
  std::int64_t first;
  std::int64_t count;
  std::int64_t length;
  std::int64_t inner;

  std::int64_t start_of(std::int64_t lane) const {
    return (first + lane) / inner * length * inner + (first + lane) % inner;
  }
};

// `samples` is (length, Width) and `state` is (2, Width). A zero coefficient adds no term, since that would turn an
// infinite running sum into NaN.
template <int Width>
void filter(const Section& section, double* state, double* samples, std::int64_t length) {
  const auto [b0, b1, b2, a1, a2] = section;
  std::array<double, Width> near;
  std::array<double, Width> far;
  std::copy_n(state, Width, near.begin());
  std::copy_n(state + Width, Width, far.begin());
  const bool one_pole = b1 == 0 && b2 == 0 && a2 == 0;
  for (double* row = samples; row < samples + length * Width; row += Width) {
    for (int lane = 0; lane < Width; ++lane) {
      const double x = row[lane];
      const double y = row[lane] = b0 * x + near[lane];
      near[lane] = (one_pole ? 0 : b1 * x + far[lane]) - a1 * y;
      far[lane] = one_pole ? 0 : b2 * x - a2 * y;
    }
  }
  std::copy_n(near.begin(), Width, state);
  std::copy_n(far.begin(), Width, state + Width);
}

// `carried` is (lanes, 2 * sections), or null.
template <class T, int Width>
void scan_lanes(const op::Scan& scan, const Lanes& lanes, const T* input, T* output, double* carried) {
  const auto delays = std::ssize(scan.sections) * 2;
  std::vector<double> state(delays * Width);
  const auto each_carried = [&](auto visit) {
    for (std::int64_t i = 0; carried != nullptr && i < lanes.count * delays; ++i) {
      visit(carried[lanes.first * delays + i], state[i % delays * Width + i / delays]);
    }
  };
  each_carried([](double& kept, double& live) { live = kept; });

  std::array<double, block_length * Width> samples{};
  for (std::int64_t done = 0; done < lanes.length;) {
    const std::int64_t length =
        std::min(block_length, (done < scan.checkpoint ? scan.checkpoint : lanes.length) - done);
    for (std::int64_t lane = 0; lane < lanes.count; ++lane) {
      const T* from = input + lanes.start_of(lane) + done * lanes.inner;
      for (std::int64_t i = 0; i < length; ++i) samples[i * Width + lane] = from[i * lanes.inner];
    }
    for (std::size_t i = 0; i < scan.sections.size(); ++i) {
      filter<Width>(scan.sections[i], state.data() + i * 2 * Width, samples.data(), length);
    }
    for (std::int64_t lane = 0; lane < lanes.count; ++lane) {
      T* to = output + lanes.start_of(lane) + done * lanes.inner;
      for (std::int64_t i = 0; i < length; ++i) to[i * lanes.inner] = static_cast<T>(samples[i * Width + lane]);
    }
    done += length;
    if (done == scan.checkpoint) each_carried([](double& kept, double& live) { kept = live; });
  }
}

}  // namespace

StepRunner scan_runner(const ScanStep& step, const std::vector<Buffer>& buffers) {
  const DType dtype = buffers[step.output.buffer].dtype;
  const std::int64_t length = step.input.sizes[step.scan.axis];
  const std::int64_t inner = dense_strides(step.input.sizes)[step.scan.axis] * part_count(dtype);
  const std::int64_t all_lanes = element_count(step.input.sizes) / length * part_count(dtype);
  const std::int64_t width = inner >= most_lanes || all_lanes >= 16 * most_lanes ? most_lanes : 2;

  return with_floating_part(dtype, [&]<class T>(T) {
    return StepRunner{[=](Run& run) {
      run.pool.for_each(ceil_div(all_lanes, width), [&](std::int64_t group, int /*worker*/) {
        const Lanes lanes{group * width, std::min(width, all_lanes - group * width), length, inner};
        auto* state = step.state ? reinterpret_cast<double*>(run.buffers[*step.state]) : nullptr;
        (width == 2 ? scan_lanes<T, 2>
                    : scan_lanes<T, most_lanes>)(step.scan, lanes,
                                                 reinterpret_cast<const T*>(run.buffers[step.input.buffer]),
                                                 reinterpret_cast<T*>(run.buffers[step.output.buffer]), state);
      });
    }};
  });
}

}  // namespace wavefuse::core::cpu
