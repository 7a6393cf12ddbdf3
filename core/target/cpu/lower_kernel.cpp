#include "target/cpu/lower_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "target/cpu/fft/vector_fft.hpp"
#include "target/cpu/lower_program.hpp"
#include "target/cpu/tiling.hpp"

namespace wavefuse::core::cpu {
namespace {

// Above this, a second copy of a tile costs more than FFTW gains by working out of place.
constexpr std::int64_t out_of_place_bytes = 128 << 10;

constexpr std::int64_t uncached_bytes = 64 << 20;

// An array in a slot, indexed by the tile's steps and then by a phase's axes.
struct TileArray {
  BufferId buffer = 0;
  DType dtype = DType::float32;
  Sizes sizes;
  Sizes strides;
  std::int64_t count = 1;

  Index offset(const Indices& at) const {
    Index sum;
    for (std::size_t i = 0; i < at.size(); ++i) sum = sum + at[i] * strides[i];
    return sum;
  }
};

template <class List>
List joined(List first, const List& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Indices indices(const Variables& variables) { return {variables.begin(), variables.end()}; }

Sizes extents(const Variables& variables) {
  Sizes sizes;
  for (const Variable variable : variables) sizes.push_back(variable.extent);
  return sizes;
}

// Whether the phase ends by making a real value complex.
bool casts_real_value(const Phase& phase) {
  const auto* apply = phase.program[phase.value].as<code::Apply>();
  return phase.value + 1 == std::ssize(phase.program) && apply != nullptr && apply->op == ScalarOp::cast &&
         !is_complex(phase.program[apply->args[0]].dtype);
}

double identity_of(ReduceOp op) {
  if (op == ReduceOp::sum) return 0;
  return op == ReduceOp::min ? HUGE_VAL : -HUGE_VAL;
}

class Lowering {
 public:
  Lowering(Kernel kernel, const std::vector<Buffer>& buffers) : kernel_(std::move(kernel)), buffers_(buffers) {}

  TiledKernel lower() {
    next_id_ = first_free_id(kernel_);
    result_.tiling = tile_batch(kernel_, next_id_);
    result_.accumulates = kernel_.accumulation.has_value();
    for (const TiledVariable& tiled : result_.tiling) steps_.push_back(tiled.step);
    find_last_readers();

    if (kernel_.accumulation) totals_ = start_accumulation();
    for (const Phase& phase : kernel_.phases) {
      results_.push_back(std::visit([&](const auto& work) { return lower_phase(phase, work); }, phase.work));
    }
    lower_sink();
    result_.variable_count = next_id_;
    // A load stalls behind a store that is a whole number of pages away.
    if (result_.slot_bytes % 4096 == 0) result_.slot_bytes += 2048 + 64;
    return std::move(result_);
  }

 private:
  void find_last_readers() {
    last_reader_.resize(kernel_.phases.size());
    const auto note = [&](const Program& program, std::size_t reader) {
      for (const Instruction& instruction : program) {
        if (const auto* read = instruction.as<code::Read>()) last_reader_[read->phase] = reader;
      }
    };
    for (std::size_t i = 0; i < kernel_.phases.size(); ++i) note(kernel_.phases[i].program, i);
    note(kernel_.sink.program, kernel_.phases.size());
  }

  // Strides that are large powers of two would put a column's elements in the same few cache sets.
  TileArray allocate(DType dtype, const Sizes& sizes) {
    TileArray array{0, dtype, sizes, Sizes(sizes.size())};
    for (std::size_t i = sizes.size(); i-- > 0;) {
      const std::int64_t bytes = array.count * size_of(dtype);
      if (sizes[i] > 1 && bytes >= 2048 && bytes % 1024 == 0) array.count += 64 / size_of(dtype);
      array.strides[i] = array.count;
      array.count *= sizes[i];
    }
    result_.slot_bytes = std::max(result_.slot_bytes, ceil_div(array.count * size_of(dtype), 64) * 64);
    if (free_.empty()) free_.insert(slot_buffer(result_.slots++));
    array.buffer = free_.extract(free_.begin()).value();
    return array;
  }

  // Frees what only the phase now being lowered still read.
  void release_inputs() {
    for (std::size_t i = 0; i < results_.size(); ++i) {
      if (last_reader_[i] == results_.size()) free_.insert(results_[i].buffer);
    }
  }

  // An earlier result that the phase is the last to read, and only at the point that it writes.
  std::optional<std::size_t> overwritable_result(const Phase& phase) const {
    for (std::size_t i = 0; i < results_.size(); ++i) {
      const auto reads_elsewhere = [&](const Instruction& instruction) {
        const auto* read = instruction.as<code::Read>();
        return read != nullptr && read->phase == static_cast<int>(i) && read->at != indices(phase.axes);
      };
      if (last_reader_[i] == results_.size() && results_[i].dtype == phase.program[phase.value].dtype &&
          results_[i].sizes == extents(joined(steps_, phase.axes)) &&
          std::none_of(phase.program.begin(), phase.program.end(), reads_elsewhere)) {
        return i;
      }
    }
    return std::nullopt;
  }

  Nest nest_for(const Variables& axes, const Program& program, std::vector<Store> stores,
                std::vector<Guard> guards = {}) {
    const auto find = [&](const code::Read& read) -> InSlot {
      const TileArray& array = results_[read.phase];
      return {array.buffer, array.dtype, array.offset(joined(indices(steps_), read.at)), array.count};
    };
    return lower_program({axes, std::move(guards), program, 0, std::move(stores)}, !kernel_.sink.guards.empty(),
                         buffers_, find);
  }

  void add(TileWork& work, Nest nest, BufferId buffer) {
    nest.buffer = buffer;
    const std::vector<BufferId> read = buffers_read({kernel_});
    // Stores that pass the cache by keep a tile in it. A plain map has none, and gains more from overlapping its loads.
    nest.streams = !kernel_.phases.empty() && buffer >= 0 && buffers_[buffer].bytes() >= uncached_bytes &&
                   std::count(read.begin(), read.end(), buffer) == 0;
    nest.serial = &work == &result_.body;
    simplify_loops(nest.axes, indices_of(nest), next_id_);
    store_in_pairs(nest);
    work.emplace_back(std::move(nest));
  }

  void add_clearing(TileWork& work, const TileArray& totals, ReduceOp op, const Variables& axes, const Indices& at) {
    add(work, {axes, {}, {{code::Scalar{identity_of(op)}, totals.dtype}}, 0, {{totals.offset(at), 0}}}, totals.buffer);
  }

  void add_folding(Nest nest, const TileArray& totals, ReduceOp op) {
    for (Store& store : nest.stores) {
      if (is_integer(nest.program[store.value].dtype))
        store.value = append_cast(nest.program, store.value, totals.dtype);
    }
    nest.fold = op;
    add(result_.body, std::move(nest), totals.buffer);
  }

  TileArray lower_phase(const Phase& phase, const Reduction& reduction) {
    const Variables kept = joined(steps_, phase.axes);
    TileArray totals = allocate(floating_type(is_complex(phase.program[phase.value].dtype), true), extents(kept));
    add_clearing(result_.body, totals, reduction.op, phase.axes, indices(kept));
    const Store store{totals.offset(indices(kept)), phase.value};
    add_folding(nest_for(joined(phase.axes, reduction.over), phase.program, {store}), totals, reduction.op);
    release_inputs();
    return totals;
  }

  // Stores the phase's values as they are before its last cast.
  void add_real_values(const Phase& phase, const Index& offset, BufferId buffer) {
    const Instruction& cast = phase.program.back();
    Program program(phase.program.begin(), phase.program.end() - 1);
    const ValueId value = append_cast(program, cast.as<code::Apply>()->args[0], real_type(cast.dtype));
    add(result_.body, nest_for(phase.axes, program, {{offset, value}}), buffer);
  }

  // A real transform in our own loops: of the rows, and as a complex one along any other axes.
  std::optional<TileArray> lower_real(const Phase& phase, const Transform& transform) {
    const bool forward = transform.kind == FftKind::real_forward;
    const DType dtype = complex_type(phase.program[phase.value].dtype);
    const std::int64_t length = forward ? phase.axes.back().extent : transform.real_length;
    const Axes columns(transform.axes.begin(), transform.axes.end() - 1);
    const auto is_taken = [&](int axis) { return VectorFft::takes_column_length(phase.axes[axis].extent); };
    if (!is_real(transform.kind) || transform.axes.back() + 1 != std::ssize(phase.axes) ||
        !VectorFft::takes_real_length(length, is_double(dtype)) || !std::ranges::all_of(columns, is_taken))
      return std::nullopt;

    const Variables all = joined(steps_, phase.axes);
    Sizes sizes = extents(all);
    sizes.back() = length / 2 + line_bytes / size_of(dtype);
    const TileArray bins = allocate(dtype, sizes);
    TileArray values{bins.buffer, real_type(dtype), sizes, bins.strides, 2 * bins.count};
    values.sizes.back() = length;
    for (std::size_t i = 0; i + 1 < sizes.size(); ++i) values.strides[i] *= 2;
    const Store store{(forward ? values : bins).offset(indices(all)), phase.value};
    add(result_.body, nest_for(phase.axes, phase.program, {store}), bins.buffer);
    release_inputs();

    TileTransform rows = problem_of(transform.kind, {transform.axes.back()}, sizes, bins, bins);
    rows.axes.back().length = length;
    rows.real_rows = true;
    if (forward) add_in_place(rows, bins);
    if (!columns.empty())
      add_in_place(problem_of(forward ? FftKind::forward : FftKind::inverse, columns, sizes, bins, bins), bins);
    if (!forward) add_in_place(rows, bins);
    return forward ? bins : values;
  }

  // The axes are the phase's, and the lengths include the tile's steps.
  TileTransform problem_of(FftKind kind, const Axes& axes, Sizes lengths, const TileArray& input,
                           const TileArray& output) const {
    TileTransform problem{kind, is_double(input.dtype), {}, {}, output.buffer == input.buffer, result_.slot_bytes};
    for (const int axis : axes) {
      const std::size_t i = steps_.size() + axis;
      problem.axes.push_back({std::exchange(lengths[i], 1), input.strides[i], output.strides[i]});
    }
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      if (lengths[i] > 1) problem.batch.push_back({lengths[i], input.strides[i], output.strides[i]});
    }
    return problem;
  }

  void add_in_place(const TileTransform& problem, const TileArray& array) {
    const BufferId work = allocate(array.dtype, array.sizes).buffer;
    free_.insert(work);
    result_.body.emplace_back(SlotTransform{problem, array.buffer, array.buffer, work});
  }

  TileArray lower_phase(const Phase& phase, const Transform& transform) {
    if (std::optional<TileArray> result = lower_real(phase, transform)) return *result;
    const Variables all = joined(steps_, phase.axes);
    const DType dtype = phase.program[phase.value].dtype;
    Sizes lengths = extents(all);
    const bool from_real = transform.kind == FftKind::forward && casts_real_value(phase);
    const std::optional<std::size_t> reused = from_real ? std::nullopt : overwritable_result(phase);
    if (reused) last_reader_[*reused] = 0;
    TileArray input = reused ? results_[*reused] : allocate(dtype, lengths);

    const auto problem_for = [&](const TileArray& output) {
      return problem_of(transform.kind, transform.axes, lengths, input, output);
    };
    const std::size_t real_axis = steps_.size() + transform.axes.back();
    TileTransform in_place = problem_for(input);
    in_place.real_rows = from_real && VectorFft::takes_real_rows(in_place);
    if (in_place.real_rows) {
      add_real_values(phase, input.offset(indices(all)) * 2 - all[real_axis], input.buffer);
    } else {
      add(result_.body, nest_for(phase.axes, phase.program, {{input.offset(indices(all)), phase.value}}), input.buffer);
    }
    release_inputs();

    if (VectorFft::takes(in_place)) {
      add_in_place(in_place, input);
      return input;
    }

    TileArray output = input;
    if (transform.kind == FftKind::real_forward) {
      Sizes sizes = lengths;
      sizes[real_axis] = sizes[real_axis] / 2 + 1;
      output = allocate(complex_type(dtype), sizes);
    } else if (transform.kind == FftKind::real_inverse) {
      lengths[real_axis] = transform.real_length;
      output = allocate(real_type(dtype), lengths);
    } else if (input.count * size_of(dtype) <= out_of_place_bytes) {
      output = allocate(dtype, lengths);
    }
    if (output.buffer != input.buffer) free_.insert(input.buffer);
    result_.body.emplace_back(SlotTransform{problem_for(output), input.buffer, output.buffer});
    return output;
  }

  // An accumulation's totals are indexed by the store, the batch steps and the sink's axes.
  Variables total_variables() const { return joined(Variables(steps_.begin(), steps_.end() - 1), kernel_.sink.axes); }
  Indices total_at(std::size_t store) const {
    return joined(Indices{static_cast<std::int64_t>(store)}, indices(total_variables()));
  }

  TileArray start_accumulation() {
    const Sink& sink = kernel_.sink;
    const DType dtype = floating_type(is_complex(buffers_[sink.buffer].dtype), true);
    TileArray totals = allocate(dtype, joined(Sizes{std::ssize(sink.stores)}, extents(total_variables())));
    for (std::size_t i = 0; i < sink.stores.size(); ++i) {
      add_clearing(result_.before, totals, kernel_.accumulation->op, sink.axes, total_at(i));
    }
    return totals;
  }

  void lower_sink() {
    const Sink& sink = kernel_.sink;
    if (!kernel_.accumulation) {
      return add(result_.body, nest_for(sink.axes, sink.program, sink.stores, sink.guards), sink.buffer);
    }
    std::vector<Store> folds;
    Nest finish{sink.axes, sink.guards};
    for (const Store& store : sink.stores) {
      folds.push_back({totals_.offset(total_at(folds.size())), store.value});
      const ValueId total = append(finish.program, {code::Load{totals_.buffer, folds.back().offset}, totals_.dtype});
      finish.stores.push_back({store.offset, append_cast(finish.program, total, sink.program[store.value].dtype)});
    }
    add_folding(nest_for(sink.axes, sink.program, folds), totals_, kernel_.accumulation->op);
    add(result_.after, std::move(finish), sink.buffer);
  }

  Kernel kernel_;
  const std::vector<Buffer>& buffers_;
  TiledKernel result_;
  int next_id_ = 0;
  Variables steps_;
  std::vector<std::size_t> last_reader_;
  std::vector<TileArray> results_;  // of the phases so far
  TileArray totals_;
  std::set<BufferId> free_;
};

}  // namespace

TiledKernel lower_kernel(Kernel kernel, const std::vector<Buffer>& buffers) {
  return Lowering(std::move(kernel), buffers).lower();
}

}  // namespace wavefuse::core::cpu
