// See device/scan.cuh for the method.
#include "ir/ops/scan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "target/cuda/codegen/step_code.hpp"
#include "target/cuda/codegen/step_writer.hpp"

namespace wavefuse::core {
namespace {

// As in the device header.
constexpr int scan_threads = 256;
constexpr std::int64_t scan_group = 64;

// These do not depend on the card, so that results do not either.
constexpr std::int64_t enough_blocks = 200;  // to leave sequences whole, and read them once
constexpr std::int64_t blocks_of_a_wave = 396;
constexpr std::size_t largest_shuffled_order = 12;

constexpr auto carry_kernel = R"(#include "scan.cuh"

using F = {};
extern "C" __global__ void __launch_bounds__(scan_threads)
carry(F::Wide* states, F::Wide* groups, const double* decay, i64 count, i64 sequences, i64 up) {{
  await_earlier_kernels();
  carry_states<F>(states, groups, decay, count, sequences, up != 0);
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

 private:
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
  ScanGenerator(const Plan& plan, const FusedStep& step)
      : plan_(plan),
        step_(step),
        scan_(*step.op.as<op::Scan>()),
        sizes_(sizes_of(step.sink.axes)),
        outer_{0, element_count(Sizes(sizes_.begin(), sizes_.begin() + scan_.axis))},
        position_{1, sizes_[scan_.axis]},
        inner_{2, dense_strides(sizes_)[scan_.axis]} {
    const auto& [b0, b1, b2, a1, a2] = scan_.sections.front();
    order_ = scan_.sections.size() == 1 && b1 == 0 && b2 == 0 && a2 == 0 ? 1 : 2 * scan_.sections.size();
    const std::int64_t length = position_.extent;
    by_rows_ = inner_.extent < 8 && order_ <= largest_shuffled_order;
    // A longer run pays for the matrices that carry a larger state, or for the wait on other blocks.
    const bool waits = by_rows_ && sequences() < enough_blocks && sequences() * length * size_of(step.dtype) > 8 << 20;
    run_ = (by_rows_ && order_ > 2 ? 192 : waits ? 128 : 64) / size_of(step.dtype);
    if (by_rows_)
      team_ = std::min<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(ceil_div(length, run_))), scan_threads);
    run_ = std::min(run_, ceil_div(length, team_));
    const std::int64_t blocks = ceil_div(sequences() * team_, scan_threads);
    const std::int64_t wanted = (by_rows_ ? 2 : 1) * blocks_of_a_wave * scan_threads;
    const std::int64_t cuts = blocks >= enough_blocks ? 1 : wanted / (sequences() * team_);
    const std::int64_t unit = by_rows_ ? team_ * run_ : 32;
    segment_length_ = ceil_div(ceil_div(length, cuts), unit) * unit;
    // A block with a larger state has its multiprocessor to itself, which would be idle while it waits.
    if (!by_rows_ || order_ > 2 || length <= unit || blocks >= enough_blocks) return;
    segment_length_ = unit;
    while (std::int64_t{1} << 5 * levels_ < segments()) levels_++;
  }

  GeneratedStep generate() && {
    const Argument carried = step_.state ? Argument(argument::Address{*step_.state}) : nothing;
    Argument starts = carried;
    if (levels_ > 0) {
      const std::int64_t words =
          2 * (segments() + levels_) * sequences() * std::ssize(scan_.sections) * 2 * part_count(step_.dtype);
      result_.scratch_bytes = 8 * words;
      result_.launches.push_back(set_scratch_bits(result_.scratch_bytes));
    } else if (segments() > 1) {
      starts = allocate_states(segments());
      add_filter(false, starts, nothing, 0);
      add_carry(starts, segments(), decay_over(segment_length_), carried);
    }
    add_filter(true, starts, carried, scan_.checkpoint);
    return std::move(result_);
  }

 private:
  static constexpr argument::Bits nothing{0};

  std::int64_t sequences() const { return outer_.extent * inner_.extent; }
  std::int64_t segments() const { return ceil_div(position_.extent, segment_length_); }
  std::int64_t state_bytes() const { return std::int64_t{8} * part_count(step_.dtype); }
  Decay decay_over(std::int64_t samples) const { return Decay(scan_.sections, order_).repeated(samples); }

  std::string filter_type() const {
    const auto is_tame = [](double entry) { return std::abs(entry) < 1e100; };
    const bool overflows = !std::ranges::all_of(decay_over(2 * position_.extent + 64 * run_).rounded(), is_tame);
    return fmt::format("Filter<{}, {}, {}, {}, {}>", type_name(step_.dtype), scan_.sections.size(), order_, overflows,
                       order_ == 1 && scan_.sections[0][3] == -1);
  }

  // Its powers from 0 to 31.
  void append_interleaved(std::vector<double>& table, const Decay& one) const {
    const std::size_t start = table.size();
    table.resize(start + 32 * order_ * order_);
    for (std::size_t i = 0; i < order_; i++) table[start + 32 * i * (order_ + 1)] = 1;
    Decay power = one;
    for (std::size_t lane = 1; lane < 32; lane++, power = power.then(one)) {
      const std::vector<double> entries = power.rounded();
      for (std::size_t i = 0; i < entries.size(); i++) table[start + 32 * i + lane] = entries[i];
    }
  }

  std::vector<double> powers() const {
    const Decay one = decay_over(run_);
    std::vector<double> table;
    for (int level = 0; level <= 5; level++)
      std::ranges::copy(one.repeated(1 << level).rounded(), std::back_inserter(table));
    append_interleaved(table, one);
    for (int level = 0; level < levels_; level++) append_interleaved(table, decay_over(segment_length_ << 5 * level));
    return table;
  }

  Argument allocate_states(std::int64_t count) {
    const std::int64_t bytes = count * sequences() * 2 * std::ssize(scan_.sections) * state_bytes();
    return argument::Scratch{std::exchange(result_.scratch_bytes, result_.scratch_bytes + bytes)};
  }

  void add_filter(bool writes, const Argument& states, const Argument& kept, std::int64_t checkpoint) {
    const Variables loops{outer_, position_, inner_};
    const Indices at = reshape_indices({outer_, position_, inner_}, sizes_of(loops), sizes_);
    StepWriter out(plan_, step_, std::max(position_.extent + segment_length_, sequences() * segments()));
    Source& source = out.source();
    out.reader("read", 0, loops, at);
    out.writer("write", loops, at);
    source.line("using F = {};", filter_type());
    std::string numbers;
    for (const auto& section : scan_.sections) {
      for (const double number : section) numbers += source.scalar(DType::float64, number) + ", ";
    }
    source.line("const double sections[] = {{{}}};", numbers);
    numbers.clear();
    for (const std::int64_t number :
         {outer_.extent, position_.extent, inner_.extent, segment_length_, segments(), checkpoint}) {
      numbers += out.number(number) + ", ";
    }
    const std::string pointer = type_name(floating_type(is_complex(step_.dtype), true)) + "*";
    for (const Argument& address : {states, kept}) numbers += source.declare(pointer, "states", address) + ", ";
    source.line("const ScanJob<F::Wide, Int> job{{{}{} != 0}};", numbers, source.parameter(writes ? 1 : 0, false));

    std::int64_t shared = 0;
    const bool fits_at_once = levels_ > 0 || position_.extent <= team_ * run_;
    const bool keeps = step_.state.has_value();
    if (by_rows_) {
      const std::string decays = source.declare("const double*", "powers", table_of(powers()));
      source.line("scan_rows<F, {}, {}, {}, {}, {}, {}>(job, sections, {}, static_cast<Post<F>*>({}), read, write);",
                  team_, run_, inner_.extent, !fits_at_once, levels_, keeps, decays,
                  source.declare("void*", "posts", argument::Scratch{0}));
      shared = (scan_threads / 32 + 1) * static_cast<std::int64_t>(order_) * state_bytes() +
               scan_threads * (run_ | 1) * size_of(step_.dtype);
    } else {
      source.line("scan_columns<F, {}, {}>(job, sections, read, write);", run_, keeps);
    }
    // With more blocks than these, the state spills from the registers.
    const int resident = order_ > 2 ? 1 : by_rows_ && fits_at_once ? 4 : 3;
    result_.launches.push_back(std::move(out).finish(
        "scan.cuh", ceil_div(sequences() * segments() * team_, scan_threads), scan_threads, resident, shared));
  }

  // Turns what each of `count` stretches gains into the state at its start.
  void add_carry(const Argument& states, std::int64_t count, const Decay& decay, const Argument& initial) {
    const std::int64_t groups = ceil_div(count, scan_group);
    const auto launch = [&](const Argument& group_states, bool up) {
      result_.launches.push_back({fmt::format(carry_kernel, filter_type()),
                                  "carry",
                                  ceil_div(sequences() * groups, scan_threads),
                                  scan_threads,
                                  0,
                                  {states, group_states, table_of(decay.rounded()), whole_number(count),
                                   whole_number(sequences()), whole_number(up ? 1 : 0)}});
    };
    if (groups == 1) return launch(initial, false);
    const Argument group_states = allocate_states(groups);
    launch(group_states, true);
    add_carry(group_states, groups, decay.repeated(scan_group), initial);
    launch(group_states, false);
  }

  const Plan& plan_;
  const FusedStep& step_;
  const op::Scan& scan_;
  Sizes sizes_;
  Variable outer_, position_, inner_;
  std::size_t order_ = 0;
  bool by_rows_ = false;
  std::int64_t team_ = 1;
  std::int64_t run_ = 0;
  std::int64_t segment_length_ = 0;
  int levels_ = 0;  // of device/look_back.cuh, if its segments use that
  GeneratedStep result_;
};

}  // namespace

const StepCode scan_step{
    .fused = [](const Plan& plan, const FusedStep& step) { return ScanGenerator(plan, step).generate(); }};

}  // namespace wavefuse::core
