#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/ops/fft.hpp"
#include "ir/ops/input.hpp"
#include "ir/ops/views/reshape.hpp"
#include "passes/lowering/fft_recipes.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

// Lengths that are mostly twos take the fewest exchanges.
std::int64_t bluestein_length(std::int64_t length) {
  std::int64_t best = 4 * length;
  for (std::int64_t candidate : {1, 3, 5, 9}) {
    while (candidate < 2 * length - 1) candidate *= 2;
    best = std::min(best, candidate);
  }
  return best;
}

// What there is for a transform to fuse with.
struct Surroundings {
  bool reads_input;      // as it lies in memory
  bool gives_output;     // and nothing else reads its result
  bool feeds_transform;  // at some remove
};

// Chooses how one transform is cut into passes that fit on chip.
class Planner {
 public:
  Planner(Builder& builder, const Target& target, const Node& node)
      : builder_(builder),
        target_(target),
        budget_(target.budget),
        node_(node),
        fft_(*node.as<op::Fft>()),
        real_(core::is_real(fft_.kind)),
        inverse_(is_inverse(fft_.kind)),
        signal_(sizes_of(inverse_ ? node.shape : builder[node.args[0]].shape)),
        spectrum_(sizes_of(inverse_ ? builder[node.args[0]].shape : node.shape)),
        element_(size_of(complex_type(node.dtype))) {
    for (const int axis : fft_.axes) {
      if (signal_[axis] > 1 || is_real(axis)) axes_.push_back(axis);
    }
    std::sort(axes_.begin(), axes_.end() - (real_ ? 1 : 0));
  }

  NodeId by_library() {
    if (axes_.empty()) return node_.args[0];
    if (real_ && real_length() == 1) return by_kernels(true);
    return library_transform(builder_, node_.args[0], fft_.kind, axes_, real_length(), target_);
  }

  bool has_kernels() const {
    return std::all_of(axes_.begin(), axes_.end(), [&](int axis) { return has_kernel(axis); });
  }

  // Whether the library should do as well as our kernels. Each rule marks where the benchmark's sweep found a tie.
  bool library_suffices(const Surroundings& around, const LibraryCosts& costs) const {
    if (!has_kernels()) return true;
    if (axes_.empty() || bytes_of(node_) < costs.least_bytes) return false;
    const int last = axes_.back();
    const bool trailing = last + 1 == std::ssize(signal_) && axes_.front() + axes_.size() == signal_.size();
    const bool is_long = points_on_chip(last) * element_ > budget_.most;
    const bool is_padded = points_on_chip(last) > complex_length(last);
    const bool few_rows = element_count(signal_) / signal_[last] < costs.least_padded_rows * target_.processors;
    if (trailing && is_padded && few_rows) return true;
    if (!around.reads_input || fft_.kind == FftKind::real_inverse || !trailing) return false;
    const bool is_smooth = std::all_of(axes_.begin(), axes_.end(), [&](int axis) {
      return largest_prime_factor(signal_[axis]) <= costs.largest_quick_radix;
    });
    // Our launches are the quicker, unless their code is long.
    if (bytes_of(node_) < target_.processors * costs.launch_bound_bytes) return around.gives_output && !is_smooth;
    // Untangling a long real transform is a pass of its own, unless another transform takes it in.
    if (real_ && is_long && !around.feeds_transform) return true;
    return around.gives_output && is_smooth && passes().size() >= axes_.size();
  }

  // An axis that our kernels cannot take still goes to the library.
  NodeId by_kernels(bool library_for_complex = false) {
    std::vector<Axes> order = passes();
    if (const std::int64_t lent = factor_to_lend(order); lent > 1) return with_lent_factor(lent);
    if (inverse_) std::reverse(order.begin(), order.end());
    NodeId x = node_.args[0];
    for (const Axes& pass : order) {
      if (x != node_.args[0])
        x = materialize(builder_, x, "the transform's axes do not fit on chip together", pitch(x));
      x = one_pass(x, pass, library_for_complex);
    }
    return x;
  }

 private:
  bool is_real(int axis) const { return real_ && axis == fft_.axes.back(); }
  // Whether real and long transforms are composed here of short complex ones.
  bool is_composed() const { return target_.transforms.largest_radix.has_value(); }
  bool exceeds_radix(std::int64_t length) const {
    return is_composed() && largest_prime_factor(length) > *target_.transforms.largest_radix;
  }
  std::int64_t real_length() const { return signal_[fft_.axes.back()]; }
  std::int64_t complex_length(int axis) const {
    return is_real(axis) && signal_[axis] % 2 == 0 ? signal_[axis] / 2 : signal_[axis];
  }

  // What `points` take on chip, with the neighbours that make a strided access efficient.
  static std::int64_t tile_bytes(std::int64_t points, std::int64_t element, std::int64_t stride, std::int64_t segment) {
    return points * std::clamp(stride * element, element, std::max(segment, element));
  }

  std::int64_t points_on_chip(int axis) const {
    const std::int64_t length = complex_length(axis);
    return exceeds_radix(length) ? bluestein_length(length) : length;
  }

  bool has_kernel(int axis) const {
    if (is_composed() && !exceeds_radix(complex_length(axis))) return true;
    return tile_bytes(points_on_chip(axis), element_, dense_strides(spectrum_)[axis], budget_.least_segment) <=
           budget_.most;
  }

  // From the contiguous end, as many axes to a pass as fit.
  std::vector<Axes> passes() const {
    std::vector<Axes> result;
    std::int64_t points = 0;
    std::int64_t stride = 0;
    bool open = false;
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
      const bool plain = has_kernel(*axis) && points_on_chip(*axis) == complex_length(*axis);
      const std::int64_t own_stride = dense_strides(spectrum_)[*axis];
      const bool completes = result.size() == 1 && axis + 1 == axes_.rend();
      const std::int64_t bytes =
          tile_bytes(points * signal_[*axis], element_, std::min(stride, own_stride), budget_.segment);
      if (!open || !plain || bytes > (completes ? budget_.most : budget_.preferred)) {
        result.emplace_back();
        points = 1;
        stride = own_stride;
      }
      result.back().insert(result.back().begin(), *axis);
      points *= std::max(complex_length(*axis), spectrum_[*axis]);
      stride = std::min(stride, own_stride);
      open = plain;
    }
    return result;
  }

  // Rows that start on a cache line keep the next pass's columns from straddling two.
  std::int64_t pitch(NodeId x) const {
    if (!has_kernels()) return 0;
    const std::int64_t row = builder_[x].shape.back().value();
    for (const std::int64_t bytes : target_.transforms.row_alignments) {
      const std::int64_t padded = ceil_div(row, bytes / element_) * (bytes / element_);
      if (padded * 100 <= row * 104) return padded == row ? 0 : padded;
    }
    return 0;
  }

  // Long columns leave no room on chip for their neighbours, or for another block. The pass along the rows then takes
  // a factor of their length.
  std::int64_t factor_to_lend(const std::vector<Axes>& order) const {
    const auto is_padded = [&](int axis) { return exceeds_radix(signal_[axis]); };
    if (!is_composed() || real_ || axes_.size() != 2 || order.size() != 2 || std::ranges::any_of(axes_, is_padded))
      return 1;
    const auto bytes = [&](int axis, std::int64_t points, std::int64_t segment) {
      return tile_bytes(points, element_, dense_strides(signal_)[axis], segment);
    };
    const std::int64_t length = signal_[axes_[0]];
    const std::int64_t most =
        std::min<std::int64_t>(budget_.most / bytes(axes_[1], signal_[axes_[1]], budget_.segment), 8);
    std::int64_t lent = 1;
    for (std::int64_t factor = 2; factor <= most; factor++) {
      const std::int64_t columns = bytes(axes_[0], length / lent, budget_.segment);
      const bool must = columns > budget_.preferred * 9 / 8;
      // Short of that, it pays while four blocks of either pass can share a multiprocessor.
      const bool pays = bytes(axes_[0], length, budget_.segment) >= budget_.preferred / 2 &&
                        columns > budget_.preferred / 8 &&
                        factor * bytes(axes_[1], signal_[axes_[1]], budget_.segment) <= budget_.preferred / 2;
      if ((must || pays) && length % factor == 0) lent = factor;
    }
    return bytes(axes_[0], length / lent, budget_.least_segment) <= budget_.most ? lent : 1;
  }

  NodeId with_lent_factor(std::int64_t lent) {
    return four_step(builder_, node_.args[0], axes_[0], inverse_, lent, [this](NodeId y, int axis, bool inverse) {
      const Axes axes = axis == axes_[0] ? Axes{axis, axes_[1] + 1} : Axes{axis};
      return builder_.fft(y, inverse ? FftKind::inverse : FftKind::forward, axes);
    });
  }

  NodeId one_pass(NodeId x, Axes axes, bool library_for_complex) {
    const FftKind complex_kind = inverse_ ? FftKind::inverse : FftKind::forward;
    const bool real = is_real(axes.back());
    const FftKind kind = real ? fft_.kind : complex_kind;
    if (!has_kernel(axes.back())) return library_transform(builder_, x, kind, axes, real_length(), target_);
    if (!is_composed() && !library_for_complex) return builder_.fft(x, kind, axes, real_length());

    const int real_axis = axes.back();
    if (real) axes.pop_back();
    const AxisTransform transform = [this](NodeId y, int axis, bool inverse) { return along_axis(y, axis, inverse); };
    if (real && !inverse_) x = real_forward(builder_, x, real_axis, transform);
    if (library_for_complex && !axes.empty()) {
      x = library_transform(builder_, x, complex_kind, axes, 0, target_);
    } else if (!axes.empty()) {
      x = axes.size() == 1 ? along_axis(x, axes[0], inverse_) : builder_.fft(x, complex_kind, axes);
    }
    return real && inverse_ ? real_inverse(builder_, x, real_axis, real_length(), transform) : x;
  }

  NodeId along_axis(NodeId x, int axis, bool inverse) {
    const Sizes sizes = sizes_of(builder_[x].shape);
    const std::int64_t length = sizes[axis];
    const AxisTransform transform = [this](NodeId y, int part, bool back) { return along_axis(y, part, back); };
    if (length == 1) return x;
    if (exceeds_radix(length)) return bluestein(builder_, x, axis, inverse, bluestein_length(length), transform);

    const std::int64_t element = size_of(builder_[x].dtype);
    if (tile_bytes(length, element, dense_strides(sizes)[axis], budget_.least_segment) <= budget_.most) {
      return builder_.fft(x, inverse ? FftKind::inverse : FftKind::forward, {axis});
    }
    // Both halves are strided on one side or the other, so they are made as equal as the fewest passes allow.
    const std::int64_t longest = budget_.most / budget_.segment;
    const double parts = std::ceil(std::log2(static_cast<double>(length)) / std::log2(static_cast<double>(longest)));
    auto outer = std::llround(std::pow(static_cast<double>(length), 1 / std::max(parts, 2.0)));
    while (length % outer != 0) outer--;
    return four_step(builder_, x, axis, inverse, std::max<std::int64_t>(outer, largest_prime_factor(length)),
                     transform);
  }

  Builder& builder_;
  const Target& target_;
  TileBudget budget_;
  const Node& node_;
  const op::Fft& fft_;
  bool real_;
  bool inverse_;
  Sizes signal_;
  Sizes spectrum_;
  std::int64_t element_;
  Axes axes_;  // those longer than 1, ascending, but with the real axis last
};

std::map<NodeId, Surroundings> survey_transforms(const Graph& graph) {
  const auto users = find_users(graph);
  std::vector<bool> feeds(graph.nodes.size());
  std::map<NodeId, Surroundings> surroundings;
  for (auto id = static_cast<NodeId>(graph.nodes.size()); id-- > 0;) {
    const auto leads_on = [&](NodeId user) { return feeds[user] || graph[user].as<op::Fft>() != nullptr; };
    feeds[id] = std::any_of(users[id].begin(), users[id].end(), leads_on);
    if (graph[id].as<op::Fft>() == nullptr) continue;
    const auto* input = graph[behind_reshapes(graph, graph[id].args[0])].as<op::Input>();
    NodeId last = id;
    while (users[last].size() == 1 && graph[users[last][0]].as<op::Reshape>() != nullptr) last = users[last][0];
    surroundings[id] = {input != nullptr && input->strides.empty(), users[last].empty(), feeds[id]};
  }
  return surroundings;
}

}  // namespace

std::string why_library(const Sizes& lengths, const Target& target, Transforms choice) {
  if (choice == Transforms::library) return "this plan leaves every transform to the library";
  const std::optional<std::int64_t> largest_radix = target.transforms.largest_radix;
  if (!largest_radix) return "it does not fit in the cache";
  for (const std::int64_t length : lengths) {
    if (const std::int64_t factor = largest_prime_factor(length); factor > *largest_radix) {
      return "the length " + std::to_string(length) + " has the prime factor " + std::to_string(factor);
    }
  }
  return "our kernels would save no pass over memory here";
}

Graph lower_transforms(const Graph& graph, const Target& target, Transforms choice) {
  if (!has<op::Fft>(graph)) return graph;
  const std::map<NodeId, Surroundings> surroundings = survey_transforms(graph);
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    if (node.as<op::Fft>() == nullptr) return builder.add(std::move(node));
    // Its precision is settled, and must not change when it meets a literal.
    node.args[0] = builder.cast(node.args[0], builder[node.args[0]].dtype);
    Planner planner(builder, target, node);
    const std::optional<LibraryCosts>& costs = target.transforms.library_costs;
    const bool library = choice == Transforms::library ||
                         (choice == Transforms::best && costs && planner.library_suffices(surroundings.at(id), *costs));
    return library ? planner.by_library() : planner.by_kernels();
  });
}

}  // namespace wavefuse::core
