// See device/convolve.cuh for the methods.
#include "ir/ops/convolve.hpp"

#include <bit>

#include "target/cuda/codegen/step_code.hpp"
#include "target/cuda/codegen/step_writer.hpp"

namespace wavefuse::core {
namespace {

using std::int64_t;

constexpr int64_t most_shared_bytes = 48 << 10;
constexpr int64_t longest_code = 4096;  // multiply-adds that are written out
constexpr int64_t longest_sum = 1024;   // in one register, whose error then stays within the bound

struct Problem {
  op::Convolve op;
  Sizes signal, taps, result;
  DType sample_type, tap_type;

  int64_t sum_bytes() const { return std::max(size_of(sample_type), size_of(tap_type)); }
  int64_t multiplies() const { return int64_t{part_count(sample_type)} * part_count(tap_type); }
};

// Which template runs it, and in what blocks.
struct Method {
  enum class Kind : std::uint8_t { slide, by_rounds, by_phases, across_rows, down_columns } kind;
  std::vector<Axes> dimensions;  // the template's, each some adjacent axes. The other axes are its batch
  int64_t threads = 0;
  int64_t each = 0;   // rows or rounds for a thread
  int64_t width = 0;  // of a tile in columns, or a round in phases
  int64_t span = 0;   // of a round, in samples
  int64_t shared_bytes = 0;
};

int64_t count_along(const Sizes& sizes, const Axes& axes) {
  int64_t count = 1;
  for (const int axis : axes) count *= sizes[axis];
  return count;
}

std::optional<Method> sliding(const Problem& problem, std::vector<Axes> dimensions) {
  if (dimensions.size() > 3) return std::nullopt;
  dimensions.insert(dimensions.begin(), 3 - dimensions.size(), Axes());
  const int64_t high = count_along(problem.taps, dimensions[1]);
  const int64_t wide = count_along(problem.taps, dimensions[2]);
  const int64_t rows = count_along(problem.result, dimensions[1]);
  const int64_t columns = count_along(problem.result, dimensions[2]);
  if (columns < 12 || count_along(problem.taps, dimensions[0]) * high * wide > longest_sum) return std::nullopt;
  Method method{Method::Kind::slide, dimensions};
  method.width = columns <= 32 || high > 16 * wide ? 32 : 64;
  for (method.each = 16; method.each >= 2; method.each /= 2) {
    const int64_t groups = std::clamp<int64_t>(ceil_div(rows, method.each), 1, 256 / method.width);
    method.threads = groups * method.width;
    method.shared_bytes = (groups * method.each + high - 1) * (method.width + wide - 1) * size_of(problem.sample_type) +
                          wide * (high + 3) * size_of(problem.tap_type);
    const bool fits = method.shared_bytes <= most_shared_bytes && method.each * problem.sum_bytes() <= 128;
    if (fits && method.each * high * problem.multiplies() <= longest_code) return method;
  }
  return std::nullopt;
}

std::optional<Method> resampling(const Problem& problem) {
  const auto& [axes, up, down] = problem.op;
  const int64_t phases = up / std::gcd(up, down);
  const int64_t hop = down / std::gcd(up, down);
  const int64_t terms = ceil_div(problem.taps[axes[0]], up);
  const int64_t results = problem.result[axes[0]];
  const int64_t sample = size_of(problem.sample_type);
  // The lowered form does better on short rows, unless it has to look up their phases.
  if (results < (up > 1 ? 24 : 96) || terms > longest_sum) return std::nullopt;
  const int64_t rows = element_count(problem.result) / results;
  const bool shares_taps = element_count(problem.taps) == problem.taps[axes[0]];
  const bool is_short = shares_taps && rows >= 64 && results <= (phases <= 12 ? 128 : 768);

  Method method{Method::Kind::by_rounds, {axes}};
  method.width = phases;
  const int64_t most_results = std::min<int64_t>(64 / problem.sum_bytes(), results / 32);
  for (method.each = phases <= 12 && up <= 1024 && !is_short ? std::max<int64_t>(most_results / phases, 1) : 0;
       method.each > 0; method.each--) {
    if (method.each * phases * terms * problem.multiplies() > longest_code) continue;
    const int64_t stride = (method.each * hop) | 1;
    method.threads = std::min<int64_t>(128, ceil_div(results, 32 * method.each * phases) * 32);
    if (stride * sample > 256 && method.each > 1) continue;
    if (stride * sample > 256) method.threads = 32;
    method.shared_bytes =
        std::max((method.threads * stride + 2 * terms) * sample + phases * (terms + 3) * size_of(problem.tap_type),
                 method.threads * ((method.each * phases) | 1) * problem.sum_bytes());
    if (method.shared_bytes <= most_shared_bytes) return method;
  }

  // Several rounds are a round too, so take as many as fill a block best.
  method.kind = is_short ? Method::Kind::across_rows : Method::Kind::by_phases;
  const auto threads_for = [](int64_t count) { return ceil_div(ceil_div(count, ceil_div(count, 256)), 32) * 32; };
  const auto use = [&](int64_t count) {
    return 1000 * count / (ceil_div(count, 256) * threads_for(count)) + count / 8;
  };
  for (int64_t count = phases; count <= std::min<int64_t>(256, results); count += phases) {
    if (use(count) > use(method.width)) method.width = count;
  }
  if (is_short) method.width = results;  // a round that never comes again
  method.threads = threads_for(method.width);
  method.span = ceil_div(ceil_div((std::min(method.threads, method.width) - 1) * down, up) + terms, 8) * 8;
  method.each = std::min({64 / problem.sum_bytes(), is_short ? rows : ceil_div(results, method.width),
                          (most_shared_bytes / 2) / (method.span * sample)});
  method.shared_bytes = method.each * method.span * sample;
  return method.each > 0 ? std::optional(method) : std::nullopt;
}

std::optional<Method> resampling_of_columns(const Problem& problem) {
  const auto& [axes, up, down] = problem.op;
  const int64_t terms = ceil_div(problem.taps[axes[0]], up);
  if (axes.size() > 1 || element_count(problem.taps) > problem.taps[axes[0]] || terms > longest_sum)
    return std::nullopt;
  const int64_t results = problem.result[axes[0]];
  const int64_t columns = element_count(problem.result) / results;
  Method method{Method::Kind::down_columns, {axes}};
  method.each = 8;
  method.span = ceil_div((method.each - 1) * down, up) + terms;
  const int64_t group_bytes = (method.span * method.each + 4) * size_of(problem.tap_type);
  const int64_t groups =
      std::min({ceil_div(results, method.each), std::max<int64_t>(256 / columns, 1), most_shared_bytes / group_bytes});
  if (groups == 0) return std::nullopt;
  method.width = columns <= 256 ? columns : ceil_div(columns, 32 * ceil_div(columns, 256)) * 32;
  method.threads = groups * method.width;
  method.shared_bytes = groups * group_bytes;
  return method;
}

std::optional<Method> method_for(const Problem& problem) {
  Axes convolved = problem.op.axes;
  std::ranges::sort(convolved);
  std::vector<Axes> dimensions;
  for (const int axis : convolved) dimensions.push_back({axis});
  Axes inner(problem.result.size() - convolved.back() - 1);
  std::iota(inner.begin(), inner.end(), convolved.back() + 1);
  // Lanes lie along the axes that follow, if those are long enough to fill a sector.
  if (count_along(problem.result, inner) >= 12) {
    if (problem.op.up > 1 || problem.op.down > 1) return resampling_of_columns(problem);
    if (count_along(problem.taps, inner) > 1) return std::nullopt;
    dimensions.push_back(inner);
  }
  return dimensions.size() == 1 ? resampling(problem) : sliding(problem, dimensions);
}

class ConvolutionWriter {
 public:
  ConvolutionWriter(const Plan& plan, const FusedStep& step)
      : step_(step),
        problem_{*step.op.as<op::Convolve>(), sizes_of(step.inputs[0].axes), sizes_of(step.inputs[1].axes),
                 sizes_of(step.sink.axes),    step.inputs[0].dtype(),        step.inputs[1].dtype()},
        method_(method_for(problem_).value()),
        most_threads_(plan.target.arch == 75 ? 1024 : 1280),
        out_(plan, step, reach()) {}

  GeneratedStep generate() && {
    const auto [signal_loops, signal_at] = loops_of(problem_.signal, false);
    const auto [tap_loops, tap_at] = loops_of(problem_.taps, true);
    const auto [result_loops, result_at] = loops_of(problem_.result, false);
    out_.reader("read", 0, signal_loops, signal_at);
    out_.reader("tap", 1, tap_loops, tap_at);
    out_.writer("write", result_loops, result_at);
    blocks_ = result_loops[0].extent;
    out_.source().line("{}, read, tap, write);", call());
    // Few real taps need few registers, and then more blocks hide the loads.
    const bool is_light = problem_.sum_bytes() == 4 && count_along(problem_.taps, problem_.op.axes) <= 49;
    const int resident = static_cast<int>(std::min<int64_t>((is_light ? most_threads_ : 768) / method_.threads, 16));
    return {{std::move(out_).finish("convolve.cuh", blocks_, static_cast<int>(method_.threads), resident,
                                    method_.shared_bytes)}};
  }

 private:
  int64_t reach() const {
    const int64_t resampled = (method_.width + method_.threads) * problem_.op.down * (method_.each + 1);
    // Down columns, a result's position is multiplied before it is divided.
    const int64_t stretched = method_.kind == Method::Kind::down_columns
                                  ? count_along(problem_.result, problem_.op.axes) * problem_.op.down
                                  : 0;
    return std::max({element_count(problem_.result), element_count(problem_.signal), element_count(problem_.taps),
                     resampled + stretched});
  }

  // The batch and each dimension as loops, and the indices that they give in an array of these sizes.
  std::pair<Variables, Indices> loops_of(const Sizes& sizes, bool of_taps) const {
    std::vector<Axes> groups{{}};
    for (int axis = 0; axis < std::ssize(sizes); axis++) {
      const auto holds = [&](const Axes& dimension) { return contains(dimension, axis); };
      if (std::ranges::none_of(method_.dimensions, holds)) groups[0].push_back(axis);
    }
    groups.insert(groups.end(), method_.dimensions.begin(), method_.dimensions.end());
    Variables loops;
    Indices at(sizes.size());
    for (const Axes& group : groups) {
      // Along the other axes an argument is broadcast, and indexed as the result is.
      Sizes lengths;
      for (const int axis : group) {
        const bool own = contains(problem_.op.axes, axis) || (of_taps && !loops.empty());
        lengths.push_back((own ? sizes : problem_.result)[axis]);
      }
      const Indices parts =
          unflatten(loops.emplace_back(Variable{static_cast<int>(loops.size()), element_count(lengths)}), lengths);
      for (std::size_t i = 0; i < group.size(); i++) at[group[i]] = sizes[group[i]] == 1 ? 0 : parts[i];
    }
    return {loops, at};
  }

  // Also counts its tiles among the blocks.
  std::string extent(const Axes& dimension, int64_t tile, int64_t alignment = 1) {
    const bool convolved = dimension.size() == 1 && contains(problem_.op.axes, dimension[0]);
    Range kept = convolved ? kept_range(step_.sink, dimension[0]) : Range{0, count_along(problem_.result, dimension)};
    kept.begin -= kept.begin % alignment;
    const int64_t tiles = std::max<int64_t>(ceil_div(kept.size(), tile), 1);
    blocks_ *= tiles;
    std::string numbers;
    for (const int64_t number :
         {count_along(convolved ? problem_.signal : problem_.result, dimension), kept.begin, kept.end, tiles}) {
      numbers += (numbers.empty() ? "" : ", ") + out_.number(number);
    }
    return "Extent<Int>{" + numbers + "}";
  }

  std::string call() {
    const auto& [kind, dimensions, threads, each, width, span, shared_bytes] = method_;
    const auto taps = [&](std::size_t i) { return count_along(problem_.taps, method_.dimensions[i]); };
    const int64_t up = problem_.op.up;
    const int64_t down = problem_.op.down;
    if (kind == Method::Kind::slide) {
      const std::string planes = extent(dimensions[0], 1);
      const std::string rows = extent(dimensions[1], threads / width * each);
      return fmt::format("slide<{}, {}, {}, {}, {}, {}>({}, {}, {}", taps(0), taps(1), taps(2), width, threads / width,
                         each, planes, rows, extent(dimensions[2], width));
    }
    if (kind == Method::Kind::by_rounds) {
      return fmt::format("resample_by_rounds<{}, {}, {}, {}, {}, {}>({}", up, down, width, taps(0), threads, each,
                         extent(dimensions[0], threads * each * width, width));
    }
    if (kind == Method::Kind::down_columns) {
      const int64_t columns = std::exchange(blocks_, ceil_div(blocks_, width));
      std::string arguments = extent(dimensions[0], threads / width * each);
      for (const int64_t number : {columns, width, up, down, taps(0), span}) arguments += ", " + out_.number(number);
      return fmt::format("resample_columns<{}>({}", each, arguments);
    }
    const bool across = kind == Method::Kind::across_rows;
    const int64_t rows = blocks_;
    blocks_ = ceil_div(rows, across ? each : 1) * ceil_div(width, threads);
    std::string arguments = extent(dimensions[0], (across ? 1 : each) * width, width);
    for (const int64_t number : {rows, up, down, width, width * down / up, taps(0), ceil_div(taps(0), up)}) {
      arguments += ", " + out_.number(number);
    }
    return fmt::format("resample_by_phases<{}, {}, {}, {}>({}", threads, each, span, across, arguments);
  }

  const FusedStep& step_;
  Problem problem_;
  Method method_;
  int64_t most_threads_;  // on a multiprocessor
  StepWriter out_;
  int64_t blocks_ = 1;
};

bool has_method(const NodeView& view) {
  const Node& signal = view.arg(0);
  const Node& taps = view.arg(1);
  return method_for({*view.node.as<op::Convolve>(), sizes_of(signal.shape), sizes_of(taps.shape),
                     sizes_of(view.node.shape), signal.dtype, taps.dtype})
      .has_value();
}

}  // namespace

const StepCode convolve_step{
    .fused = [](const Plan& plan, const FusedStep& step) { return ConvolutionWriter(plan, step).generate(); },
    .suits = has_method};

}  // namespace wavefuse::core
