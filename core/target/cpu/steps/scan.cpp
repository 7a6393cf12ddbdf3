// Recursive filters, in transposed direct form II. A lane is one real sequence, so complex data has twice as many.
#include <algorithm>
#include <cstring>
#include <type_traits>

#include "ir/dtype.hpp"
#include "ir/ops/scan.hpp"
#include "target/cpu/step_runner.hpp"
#include "target/cpu/strips/instruction_set.hpp"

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

bool has_one_pole(const Section& section) { return section[1] == 0 && section[2] == 0 && section[4] == 0; }

// `samples` is (length, Width) and `state` is (Depth, 2, Width). Each sample waits for the one before it, so with few
// lanes several sections share a loop, and fill that wait. With one pole the zero coefficients add no term, since that
// would turn an infinite running sum into NaN.
template <int Width, int Depth, bool OnePole = false>
void filter(const Section* given, double* state, double* __restrict samples, std::int64_t length) {
  std::array<Section, Depth> sections;
  std::array<std::array<std::array<double, Width>, 2>, Depth> delays;
  std::copy_n(given, Depth, sections.begin());
  std::memcpy(&delays, state, sizeof delays);
  for (double* row = samples; row < samples + length * Width; row += Width) {
#pragma GCC unroll 4
    for (int i = 0; i < Depth; ++i) {
      const auto& [b0, b1, b2, a1, a2] = sections[i];
      auto& [near, far] = delays[i];
      for (int lane = 0; lane < Width; ++lane) {
        const double x = row[lane];
        const double y = row[lane] = b0 * x + near[lane];
        if constexpr (OnePole && Width < most_lanes) {
          near[lane] = -a1 * b0 * x - a1 * near[lane];  // which does not wait for y
        } else {
          near[lane] = (OnePole ? 0 : b1 * x + far[lane]) - a1 * y;
        }
        far[lane] = OnePole ? 0 : b2 * x - a2 * y;
      }
    }
  }
  std::memcpy(state, &delays, sizeof delays);
}

template <int Width>
void filter_all(const std::vector<Section>& sections, double* state, double* samples, std::int64_t length) {
  for (auto first = sections.begin(); first != sections.end();) {
    const auto most = std::min<std::ptrdiff_t>(Width < most_lanes ? 4 : 1, sections.end() - first);
    const auto depth = std::find_if(first, first + most, has_one_pole) - first;
    static const std::array loops{fastest<filter<Width, 1, true>>(), fastest<filter<Width, 1>>(),
                                  fastest<filter<Width, 2>>(), fastest<filter<Width, 3>>(),
                                  fastest<filter<Width, 4>>()};
    loops[depth](&*first, state + (first - sections.begin()) * 2 * Width, samples, length);
    first += std::max<std::ptrdiff_t>(depth, 1);
  }
}

// Calls visit(place in the array, place in a block of samples), for neighbours in memory together.
template <int Width>
void for_each_sample(Lanes lanes, std::int64_t first, std::int64_t length, const auto& visit) {
  for (std::int64_t lane = 0, run = 0; lane < lanes.count; lane += run) {
    run = std::min(lanes.inner - (lanes.first + lane) % lanes.inner, lanes.count - lane);
    const std::int64_t start = lanes.start_of(lane) + first * lanes.inner;
    const auto walk = [&](auto neighbours) {
      for (std::int64_t i = 0; i < length; ++i) {
        for (std::int64_t j = 0; j < neighbours; ++j) visit(start + i * lanes.inner + j, i * Width + lane + j);
      }
    };
    if (lanes.inner == 1) {
      for (std::int64_t i = 0; i < length; ++i) visit(start + i, i * Width + lane);
    } else if (run == 2) {
      walk(std::integral_constant<int, 2>());
    } else {
      walk(run);
    }
  }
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
    for_each_sample<Width>(lanes, done, length, [&](std::int64_t at, std::int64_t i) { samples[i] = input[at]; });
    filter_all<Width>(scan.sections, state.data(), samples.data(), length);
    for_each_sample<Width>(lanes, done, length,
                           [&](std::int64_t at, std::int64_t i) { output[at] = static_cast<T>(samples[i]); });
    done += length;
    if (done == scan.checkpoint) each_carried([](double& kept, double& live) { kept = live; });
  }
}

StepRunner scan_runner(const OperationStep& step, const std::vector<Buffer>& buffers) {
  const op::Scan& scan = *step.op.as<op::Scan>();
  const DType dtype = buffers[step.outputs[0].buffer].dtype;
  const std::int64_t length = step.inputs[0].sizes[scan.axis];
  const std::int64_t inner = dense_strides(step.inputs[0].sizes)[scan.axis] * part_count(dtype);
  const std::int64_t all_lanes = element_count(step.inputs[0].sizes) / length * part_count(dtype);
  // Several sections keep two lanes busy. With one, it is better to read each cache line once.
  const std::int64_t least_inner = scan.sections.size() > 1 ? most_lanes : 4;
  const std::int64_t width = inner >= least_inner || all_lanes >= 16 * most_lanes ? most_lanes : 2;

  return with_floating_part(dtype, [&]<class T>(T) {
    return StepRunner{[=](Run& run) {
      run.pool.for_each(ceil_div(all_lanes, width), [&](std::int64_t group, int /*worker*/) {
        const Lanes lanes{group * width, std::min(width, all_lanes - group * width), length, inner};
        auto* state = step.inputs.size() > 1 ? reinterpret_cast<double*>(run.buffers[step.inputs[1].buffer]) : nullptr;
        (width == 2 ? scan_lanes<T, 2>
                    : scan_lanes<T, most_lanes>)(scan, lanes,
                                                 reinterpret_cast<const T*>(run.buffers[step.inputs[0].buffer]),
                                                 reinterpret_cast<T*>(run.buffers[step.outputs[0].buffer]), state);
      });
    }};
  });
}

}  // namespace

const StepCode scan_step{scan_runner, nullptr};

}  // namespace wavefuse::core::cpu
