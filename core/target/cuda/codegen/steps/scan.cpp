// See device/scan.cuh for the method.
#include <algorithm>
#include <bit>

#include "codegen/source.hpp"
#include "codegen/whole_array_steps.hpp"

namespace wavefuse::core {
namespace {

// As in the device header.
constexpr int threads = 128;
constexpr std::int64_t group = 64;
constexpr std::int64_t run_bytes = 128;

// It does not depend on the card, so that results do not either.
constexpr std::int64_t enough_threads = 1 << 17;

constexpr auto kernels = R"(#include "scan.cuh"

extern "C" __global__ void __launch_bounds__(scan_threads)
filter(const {0}* input, {0}* output, const double* sections, double* states, double* kept, i64 checkpoint,
       i64 outer, i64 length, i64 inner, i64 segment_length) {{
  filter_segments<{0}, {1}, {2}, {3}>(input, output, sections, states, kept, checkpoint,
                                      {{outer, length, inner, segment_length}});
}}

extern "C" __global__ void __launch_bounds__(scan_threads)
carry(double* states, double* groups, const double* decay, i64 count, i64 lanes, i64 up) {{
  carry_states<{1}, {2}>(states, groups, decay, count, lanes, up != 0);
}}
)";

using Sections = std::vector<std::array<double, 5>>;

// What becomes of a filter's state over some samples of silence. Powers of it lose digits, hence the long doubles.
class Decay {
 public:
  // Over one sample.
  Decay(const Sections& sections, std::size_t order) : order_(order), entries_(order * order) {
    for (std::size_t column = 0; column < order; ++column) {
      const auto state = [&](std::size_t i) { return i == column ? 1.0L : 0.0L; };
      long double x = 0;
      for (std::size_t row = 0; row < order; row += 2) {
        const auto& [b0, b1, b2, a1, a2] = sections[row / 2];
        const long double y = b0 * x + state(row);
        entries_[row * order + column] = b1 * x + state(row + 1) - a1 * y;
        if (order > 1) entries_[(row + 1) * order + column] = b2 * x - a2 * y;
        x = y;
      }
    }
  }

  Decay repeated(std::int64_t times) const {
    if (times == 1) return *this;
    const Decay half = repeated(times / 2);
    return times % 2 == 0 ? half.then(half) : half.then(half).then(*this);
  }

  std::vector<double> rounded() const { return {entries_.begin(), entries_.end()}; }

 private:
  Decay then(const Decay& other) const {
    Decay result = *this;
    for (std::size_t at = 0; at < entries_.size(); ++at) {
      result.entries_[at] = 0;
      for (std::size_t k = 0; k < order_; ++k) {
        result.entries_[at] += other.entries_[at / order_ * order_ + k] * entries_[k * order_ + at % order_];
      }
    }
    return result;
  }

  std::size_t order_;
  std::vector<long double> entries_;
};

template <class T>
argument::Table table_of(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const std::byte*>(values.data());
  return {{first, first + values.size() * sizeof(T)}};
}

class ScanGenerator {
 public:
  ScanGenerator(const Plan& plan, const ScanStep& step)
      : step_(step),
        sections_(step.scan.sections),
        part_(real_type(plan.buffers[step.input.buffer].dtype)),
        length_(step.input.sizes[step.scan.axis]),
        inner_(dense_strides(step.input.sizes)[step.scan.axis] *
               (is_complex(plan.buffers[step.input.buffer].dtype) ? 2 : 1)),
        outer_(element_count(Sizes(step.input.sizes.begin(), step.input.sizes.begin() + step.scan.axis))) {
    const auto& [b0, b1, b2, a1, a2] = sections_.front();
    order_ = sections_.size() == 1 && b1 == 0 && b2 == 0 && a2 == 0 ? 1 : 2 * sections_.size();
    const std::int64_t wanted = ceil_div(length_, std::max<std::int64_t>(enough_threads / lanes(), 1));
    segment_length_ = ceil_div(wanted, 32) * 32;
    const std::uint64_t width = std::bit_floor(std::min<std::uint64_t>(inner_, 32));
    source_ = fmt::format(kernels, type_name(part_), sections_.size(), order_, width);
  }

  GeneratedStep generate() && {
    const Argument carried = step_.state ? Argument(argument::Address{*step_.state}) : nothing;
    Argument starts = carried;
    if (segments() > 1) {
      starts = allocate_states(segments());
      add_filter(nothing, starts, nothing, 0);
      add_carry(starts, segments(), Decay(sections_, order_).repeated(segment_length_), carried);
    }
    add_filter(argument::Address{step_.output.buffer}, starts, carried, step_.state ? step_.scan.checkpoint : 0);
    return std::move(result_);
  }

 private:
  static constexpr argument::Bits nothing{0};

  std::int64_t lanes() const { return outer_ * inner_; }
  std::int64_t segments() const { return ceil_div(length_, segment_length_); }

  Argument allocate_states(std::int64_t count) {
    const std::int64_t bytes = count * lanes() * std::ssize(sections_) * 16;
    return argument::Scratch{std::exchange(result_.scratch_bytes, result_.scratch_bytes + bytes)};
  }

  void add_filter(const Argument& output, const Argument& states, const Argument& kept, std::int64_t checkpoint) {
    result_.launches.push_back(
        {source_,
         "filter",
         ceil_div(lanes() * segments(), threads),
         threads,
         threads * (16 + run_bytes + size_of(part_)),
         {argument::Address{step_.input.buffer}, output, table_of(sections_), states, kept, whole_number(checkpoint),
          whole_number(outer_), whole_number(length_), whole_number(inner_), whole_number(segment_length_)}});
  }

  // Turns what each of `count` stretches gains into the state at its start.
  void add_carry(const Argument& states, std::int64_t count, const Decay& decay, const Argument& initial) {
    const std::int64_t groups = ceil_div(count, group);
    const auto launch = [&](const Argument& group_states, bool up) {
      result_.launches.push_back({source_,
                                  "carry",
                                  ceil_div(lanes() * groups, threads),
                                  threads,
                                  0,
                                  {states, group_states, table_of(decay.rounded()), whole_number(count),
                                   whole_number(lanes()), whole_number(up ? 1 : 0)}});
    };
    if (groups == 1) return launch(initial, false);
    const Argument group_states = allocate_states(groups);
    launch(group_states, true);
    add_carry(group_states, groups, decay.repeated(group), initial);
    launch(group_states, false);
  }

  const ScanStep& step_;
  const Sections& sections_;
  DType part_;
  std::int64_t length_;
  std::int64_t inner_;
  std::int64_t outer_;
  std::size_t order_ = 0;
  std::int64_t segment_length_ = 0;
  std::string source_;
  GeneratedStep result_;
};

}  // namespace

GeneratedStep generate_scan(const Plan& plan, const ScanStep& step) { return ScanGenerator(plan, step).generate(); }

}  // namespace wavefuse::core
