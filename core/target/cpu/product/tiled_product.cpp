#include "target/cpu/product/tiled_product.hpp"

#include <cmath>
#include <utility>

#include "target/cpu/lower_program.hpp"
#include "target/cpu/product/multiply.hpp"

namespace wavefuse::core::cpu {
namespace {

using std::int64_t;

// These keep a tile in the second-level cache.
constexpr int64_t most_rows = 32 * rows_at_once;
constexpr int64_t most_panels = 16;
constexpr int64_t least_terms = 128;
constexpr int64_t factor_bytes = 128 << 10;
constexpr int64_t batch_bytes = 16 << 10;  // small matrices go together

// One of the step's three programs, over the product's loops.
struct Side {
  Nest nest;
  DType dtype;
  Variable own;  // for an argument, the loop that the other lacks
};

// Whether memory is walked in shorter steps along `a` than along `b`.
bool runs_along(const Nest& nest, Variable a, Variable b) {
  const auto shortest = [&](Variable variable) {
    double least = HUGE_VAL;
    const auto meet = [&](const Index& offset) {
      if (const double step = std::abs(typical_stride(offset, variable)); step > 0) least = std::min(least, step);
    };
    for (const Store& store : nest.stores) meet(store.offset);
    for (const Instruction& instruction : nest.program) {
      if (const auto* load = instruction.as<code::Load>()) meet(load->offset);
    }
    return least;
  };
  return shortest(a) <= shortest(b);
}

// An odd number of cache lines, so that a column does not fall in a few of the cache's sets.
int64_t pitch_for(int64_t count, DType dtype) {
  return (ceil_div(count * size_of(dtype), panel_bytes) | 1) * panel_bytes / size_of(dtype);
}

Index within_tile(const ProductAxis& axis) { return Index(axis.outer.step) * axis.inner.extent + axis.inner; }

class Tiler {
 public:
  Tiler(const FusedStep& step, const std::vector<Buffer>& buffers)
      : step_(step),
        buffers_(buffers),
        batch_{0, point_count({step.sink.axes.begin(), step.sink.axes.end() - 2})},
        terms_{1, step.inputs[0].axes.back().extent},
        left_(argument(0)),
        right_(argument(1)),
        sink_{{{}, step.sink.guards, step.sink.program, step.sink.buffer, step.sink.stores}, step.dtype} {
    bind(sink_.nest, step.sink.axes, left_.own, right_.own);
    if (cycles(right_, left_) < cycles(left_, right_)) std::swap(left_, right_);
  }

  TiledProduct tile() && {
    const int64_t panel = panel_bytes / size_of(right_.dtype);
    const int64_t group = rows_at_once / part_count(left_.dtype);
    result_.columns = cut(right_.own, most_panels * panel, panel);
    result_.rows = cut(left_.own, most_rows, group);
    const int64_t rows = result_.rows.tile_size();
    const int64_t pitch = pitch_for(result_.columns.tile_size(), right_.dtype);
    const int64_t term_bytes = rows * size_of(left_.dtype) + pitch * size_of(right_.dtype);
    result_.terms = cut(terms_, std::max<int64_t>(factor_bytes / term_bytes / least_terms, 1) * least_terms, 16);
    const int64_t terms = result_.terms.tile_size();
    const int64_t sums = ceil_div(rows, group) * group * pitch;
    result_.batch = cut(batch_, batch_bytes / (terms * term_bytes + sums * size_of(step_.dtype)), 1);

    const bool by_rows = runs_along(left_.nest, terms_, left_.own);
    const int64_t left_pitch = pitch_for(by_rows ? terms : rows, left_.dtype);
    result_.left =
        in_slot(left_, result_.rows, result_.terms, by_rows ? Strides{left_pitch, 1} : Strides{1, left_pitch},
                left_pitch * (by_rows ? rows : terms));
    result_.right = in_slot(right_, result_.terms, result_.columns, {pitch, 1}, terms * pitch);
    result_.sums = in_slot(sink_, result_.rows, result_.columns, {pitch, 1}, sums);
    result_.variable_count = next_id_;
    return std::move(result_);
  }

 private:
  Side argument(int which) const {
    const Reading& reading = step_.inputs[which];
    Side side{{{}, {}, reading.program, 0, {{0, reading.value}}},
              reading.dtype(),
              {2 + which, reading.axes[reading.axes.size() - 2].extent}};
    bind(side.nest, reading.axes, side.own, terms_);
    return side;
  }

  // The last two of `axes` become these loops, and the others the batch.
  void bind(Nest& nest, const Variables& axes, Variable row, Variable column) const {
    Indices at = axes.size() > 2 ? unflatten(batch_, sizes_of(Variables(axes.begin(), axes.end() - 2))) : Indices();
    at.insert(at.end(), {row, column});
    std::map<int, Index> values;
    for (std::size_t i = 0; i < axes.size(); ++i) values[axes[i].id] = at[i];
    for (Index* index : indices_of(nest)) *index = bound(*index, values);
  }

  // For one matrix, roughly.
  double cycles(const Side& left, const Side& right) const {
    constexpr double transposing = 0.2;  // for each byte
    // Made complex, the right factor would have zeros, which turn an infinity into NaN.
    if (is_complex(left.dtype) && !is_complex(right.dtype)) return HUGE_VAL;
    const int64_t row_bytes = right.own.extent * size_of(right.dtype);
    const int64_t groups = ceil_div(left.own.extent * part_count(left.dtype), rows_at_once);
    int64_t turned = runs_along(sink_.nest, right.own, left.own) ? 0 : left.own.extent;
    if (!runs_along(right.nest, right.own, terms_)) turned += terms_.extent * ceil_div(left.own.extent, most_rows);
    return static_cast<double>(groups * rows_at_once * ceil_div(row_bytes, panel_bytes)) *
               static_cast<double>(terms_.extent) +
           transposing * static_cast<double>(turned) * static_cast<double>(row_bytes);
  }

  // Into nearly equal tiles of at most `most`, in whole units where it can.
  ProductAxis cut(Variable whole, int64_t most, int64_t unit) {
    std::vector<Index*> indices;
    for (Side* side : {&left_, &right_, &sink_}) std::ranges::copy(indices_of(side->nest), std::back_inserter(indices));
    const int64_t inner = useful_cut(indices, whole, most);
    const int64_t outer = whole.extent / inner;
    const int64_t even = ceil_div(outer, ceil_div(outer, std::max<int64_t>(most / inner, 1)));
    const int64_t step = inner > 1 ? even : std::min(outer, ceil_div(even, unit) * unit);
    const ProductAxis axis{{{next_id_, ceil_div(outer, step)}, {next_id_ + 1, step}, outer}, {next_id_ + 2, inner}};
    next_id_ += 3;
    places_[whole.id] = Index(axis.outer.number) * axis.tile_size() + within_tile(axis);
    return axis;
  }

  SlotMatrices in_slot(Side& side, const ProductAxis& rows, const ProductAxis& columns, Strides strides,
                       int64_t matrix_stride) {
    const ProductAxis& batch = result_.batch;
    const InSlot place{
        slot_buffer(slots_++), side.dtype,
        within_tile(batch) * matrix_stride + within_tile(rows) * strides.row + within_tile(columns) * strides.column,
        batch.tile_size() * matrix_stride};
    result_.slot_bytes = std::max(result_.slot_bytes, pitch_for(place.count, side.dtype) * size_of(side.dtype));

    for (Index* index : indices_of(side.nest)) *index = bound(*index, places_);
    const bool guarded = !side.nest.guards.empty();
    Nest nest = lower_program(std::move(side.nest), guarded, buffers_, [&](const code::Read&) { return place; });
    if (&side != &sink_) std::tie(nest.buffer, nest.stores[0].offset) = std::tie(place.slot, place.offset);
    nest.axes = {batch.inner, rows.inner, columns.inner};
    simplify_loops(nest.axes, indices_of(nest), next_id_);
    return {std::move(nest), {batch.outer, rows.outer, columns.outer}, place.slot, side.dtype, strides, matrix_stride};
  }

  const FusedStep& step_;
  const std::vector<Buffer>& buffers_;
  Variable batch_;
  Variable terms_;
  Side left_;
  Side right_;
  Side sink_;
  std::map<int, Index> places_;  // of each loop, by its tile and within that
  int next_id_ = 4;
  int slots_ = 0;
  TiledProduct result_;
};

}  // namespace

TiledProduct tile_product(const FusedStep& step, const std::vector<Buffer>& buffers) {
  return Tiler(step, buffers).tile();
}

}  // namespace wavefuse::core::cpu
