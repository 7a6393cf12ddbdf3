// A recurrence's rows run side by side.
//
// With no vectors, a block takes 32 rows. Its first warp only steps their states, on a tile in shared memory. The
// others meanwhile write the results of the tile before, and load the next, with all of the step that needs no state.
// With vectors, a warp takes one row, and its lanes share the elements.
#include <set>

#include "ir/ops/map.hpp"
#include "ir/ops/reduce.hpp"
#include "plan/recurrence_layout.hpp"
#include "target/cuda/codegen/program_writer.hpp"
#include "target/cuda/codegen/step_code.hpp"

namespace wavefuse::core {
namespace {

constexpr int warp_size = 32;

class RecurrenceWriter : protected ProgramWriter {
 protected:
  using Array = RecurrenceLayout::Array;
  using Names = std::map<NodeId, std::string>;

  RecurrenceWriter(const Plan& plan, const OperationStep& call)
      : ProgramWriter(plan, call.outputs[0].buffer, false),
        layout_(call, plan.buffers),
        step_(*layout_.step),
        states_(step_.inputs.begin() + std::ssize(layout_.inputs), step_.inputs.end()),
        next_(step_.outputs.end() - std::ssize(states_), step_.outputs.end()),
        results_(step_.outputs.begin(), step_.outputs.end() - std::ssize(states_)),
        rows_(source_.parameter(element_count(layout_.rows), true)),
        length_(source_.parameter(layout_.length, true)) {
    wide_loops_ = true;
  }

  // The element for the row i0 at an index along the axis.
  std::string element(const Array& array, const std::string& index, bool written = false) {
    const Indices at = unflatten(Variable{0, element_count(layout_.rows)}, layout_.rows);
    Index start;
    for (std::size_t axis = 0; axis < at.size(); axis++) start = start + at[axis] * array.row_strides[axis];
    return fmt::format("{}[{} + ({}) * {}]", source_.buffer(array.buffer, written), text(start, true), index,
                       source_.integer(array.stride, true));
  }

  static std::string as_type(const std::string& x, DType to) {
    const std::string part = type_name(real_type(to));
    return is_complex(to) ? fmt::format("{0}{{{1}({2}.re), {1}({2}.im)}}", type_name(to), part, x)
                          : fmt::format("{}({})", part, x);
  }

  std::string sample(std::size_t input, const std::string& index) {
    const Array& array = layout_.inputs[input];
    return fmt::format("widened(load(&{}))", element(array, index));
  }

  // Writes the lines that compute `wanted` from what is `known`, and gives their names.
  std::vector<std::string> compute(const std::vector<NodeId>& wanted, const Names& known) {
    std::set<NodeId> needed(wanted.begin(), wanted.end());
    for (auto id = static_cast<NodeId>(step_.nodes.size()); id-- > 0;) {
      if (needed.contains(id) && !known.contains(id)) needed.insert(step_[id].args.begin(), step_[id].args.end());
    }
    Program program;
    std::map<NodeId, ValueId> values;
    for (const NodeId id : needed) {
      const Node& node = step_[id];
      Instruction instruction{code::Read{id, {}}, node.dtype};
      if (const auto* literal = node.as<op::Scalar>()) instruction.code = code::Scalar{literal->value};
      if (node.as<op::Map>() != nullptr && !known.contains(id)) {
        code::Apply apply{node.as<op::Map>()->op, node.args};
        for (ValueId& arg : apply.args) arg = values.at(arg);
        instruction.code = std::move(apply);
      }
      values[id] = static_cast<ValueId>(program.size());
      program.push_back(std::move(instruction));
    }
    known_ = &known;
    std::vector<ValueId> results;
    std::vector<std::string> names;
    names.reserve(wanted.size());
    for (const NodeId id : wanted) names.push_back(fmt::format("x{}", results.emplace_back(values.at(id))));
    emit_program(program, results, {});
    return names;
  }

  // Copies element `index` of a state, which is called `name`, from memory or to it.
  void move_state(NodeId state, const std::string& name, const std::string& index, bool saves) {
    std::int64_t first = 0;
    for (auto other = states_.begin(); *other != state; ++other)
      first += count_of(step_[*other]) * part_count(step_[*other].dtype);
    for (int part = 0; part < part_count(step_[state].dtype); part++) {
      const std::string live = name + (!is_complex(step_[state].dtype) ? "" : part == 0 ? ".re" : ".im");
      const std::string kept =
          element(layout_.states, fmt::format("{} + {}", first + part * count_of(step_[state]), index),
                  layout_.op.checkpoint.has_value());
      source_.line("{} = {};", saves ? kept : live, saves ? live : kept);
    }
  }

  Launch finish(std::int64_t blocks, int threads, std::int64_t shared_bytes) {
    Launch launch = std::move(source_).finish(fmt::format("__launch_bounds__({})", threads));
    return {
        "#include \"recur.cuh\"\n\n" + launch.source, launch.entry, blocks, threads, shared_bytes, launch.arguments};
  }

  const RecurrenceLayout layout_;
  const Graph& step_;
  const std::vector<NodeId> states_;
  const std::vector<NodeId> next_;
  const std::vector<NodeId> results_;
  const std::string rows_;
  const std::string length_;

 private:
  std::string read_text(const code::Read& read, const Work& /*work*/) override { return known_->at(read.phase); }

  const Names* known_ = nullptr;
};

class RowsInLanes final : RecurrenceWriter {
 public:
  RowsInLanes(const Plan& plan, const OperationStep& call) : RecurrenceWriter(plan, call) {
    // What the states' warp is handed: the last values that depend on a sample and on no state.
    std::vector<int> depends(step_.nodes.size());
    for (const NodeId id : step_.inputs) depends[id] = contains(states_, id) ? 2 : 1;
    std::set<NodeId> staged(step_.outputs.begin(), step_.outputs.end());
    for (NodeId id = 0; id < std::ssize(step_.nodes); id++) {
      for (const NodeId arg : step_[id].args) depends[id] = std::max(depends[id], depends[arg]);
      if (depends[id] == 2) staged.insert(step_[id].args.begin(), step_[id].args.end());
    }
    std::ranges::copy_if(staged, std::back_inserter(staged_), [&](NodeId id) { return depends[id] == 1; });
    for (const NodeId id : staged_) sample_bytes_ += size_of(step_[id].dtype);
    for (const Array& result : layout_.results) sample_bytes_ += size_of(result.dtype);
    while (tile_ > shortest_tile && shared_bytes() > plan.target.tile_bytes) tile_ /= 2;
  }

  bool fits() const { return shared_bytes() <= plan_.target.tile_bytes; }

  Launch write() && {
    declare();
    source_.open(fmt::format("for (i64 first = -{0}; first < {1} + {0}; first += {0})", tile_, length_));
    source_.line("const int half = (first + {0}) / {0} % 2;", tile_);
    source_.open("if (threadIdx.x < 32)");
    step_tile();
    source_.close();
    source_.open("else");
    load_tile();
    store_tile();
    source_.close();
    source_.line("__syncthreads();");
    source_.close();
    return finish(ceil_div(element_count(layout_.rows), warp_size), warp_size + movers, shared_bytes());
  }

 private:
  static constexpr int movers = 256;
  static constexpr int shortest_tile = movers / warp_size;

  // Two halves, with a row to spare against bank conflicts.
  std::int64_t shared_bytes() const { return std::int64_t{2} * tile_ * (warp_size + 1) * sample_bytes_; }

  void declare() {
    source_.line("extern __shared__ double2 shared[];");
    std::int64_t offset = 0;
    const auto tile_of = [&](const std::string& name, DType dtype) {
      source_.line("const auto {} = reinterpret_cast<{} (*)[{}][33]>(shared + {});", name, type_name(dtype), tile_,
                   offset / 16);
      offset += shared_bytes() / sample_bytes_ * size_of(dtype);
    };
    for (const NodeId id : staged_) tile_of(fmt::format("staged{}", id), step_[id].dtype);
    for (std::size_t i = 0; i < results_.size(); i++) tile_of(fmt::format("result{}", i), layout_.results[i].dtype);
    source_.line("const int r = threadIdx.x % 32;");
    declare_row();
    for (const NodeId id : states_) {
      source_.line("{} state{};", type_name(step_[id].dtype), id);
      move_state(id, fmt::format("state{}", id), "0", false);
    }
  }

  // A row past the end repeats the last one.
  void declare_row() {
    source_.line("const bool live = i64(blockIdx.x) * 32 + r < {};", rows_);
    source_.line("const i64 i0 = live ? i64(blockIdx.x) * 32 + r : {} - 1;", rows_);
  }

  // Neighbouring threads take what is adjacent in the array.
  void open_items(const Array& array, const char* sign) {
    source_.open(fmt::format("EACH(trip, {})", tile_ / shortest_tile));
    source_.line("const int item = threadIdx.x - 32 + trip * {};", movers);
    source_.line(fmt::runtime(array.stride == 1 ? "const int r = item / {0}, t = item % {0};"
                                                : "const int r = item % 32, t = item / 32;"),
                 tile_);
    declare_row();
    source_.line("const i64 n = first {} {} + t;", sign, tile_);
  }

  void load_tile() {
    source_.open(fmt::format("if (first + {} < {})", tile_, length_));
    open_items(layout_.inputs[0], "+");
    Names known;
    for (std::size_t i = 0; i < layout_.inputs.size(); i++)
      known[step_.inputs[i]] = sample(i, fmt::format("minimum(n, {} - 1)", length_));
    const std::vector<std::string> names = compute(staged_, known);
    for (std::size_t i = 0; i < names.size(); i++) source_.line("staged{}[1 - half][t][r] = {};", staged_[i], names[i]);
    source_.close(2);
  }

  void store_tile() {
    open_items(layout_.results[0], "-");
    source_.open(fmt::format("if (live && n >= 0 && n < {})", length_));
    for (std::size_t i = 0; i < results_.size(); i++)
      source_.line("{} = result{}[1 - half][t][r];", element(layout_.results[i], "n", true), i);
    source_.close(2);
  }

  void step_tile() {
    // A tile ends early at the checkpoint, and then goes on.
    const std::string checkpoint = source_.parameter(layout_.op.checkpoint.value_or(0), true);
    source_.line("const int count = first < 0 ? 0 : clamp<i64>({} - first, 0, {});", length_, tile_);
    source_.open("for (int t = 0; t < count;)");
    source_.line("const int end = first + t < {0} ? minimum<i64>({0} - first, count) : count;", checkpoint);
    source_.line("#pragma unroll 4");
    source_.open("for (; t < end; t++)");
    Names known;
    for (const NodeId id : staged_) known[id] = fmt::format("staged{}[half][t][r]", id);
    for (const NodeId id : states_) known[id] = fmt::format("state{}", id);
    const std::vector<std::string> names = compute(step_.outputs, known);
    for (std::size_t i = 0; i < results_.size(); i++)
      source_.line("result{}[half][t][r] = {};", i, as_type(names[i], layout_.results[i].dtype));
    for (std::size_t i = 0; i < states_.size(); i++)
      source_.line("state{} = {};", states_[i], names[results_.size() + i]);
    source_.close();
    if (layout_.op.checkpoint) {
      source_.open(fmt::format("if (live && first + t == {})", checkpoint));
      for (const NodeId id : states_) move_state(id, fmt::format("state{}", id), "0", true);
      source_.close();
    }
    source_.close();
  }

  std::vector<NodeId> staged_;
  std::int64_t sample_bytes_ = 0;
  int tile_ = 64;
};

class RowsInWarps final : RecurrenceWriter {
 public:
  RowsInWarps(const Plan& plan, const OperationStep& call) : RecurrenceWriter(plan, call) {}

  Launch write() && {
    source_.line("const i64 i0 = blockIdx.x;");
    source_.line("const int lane = threadIdx.x;");
    for (const NodeId id : states_) {
      source_.line("{0} state{1}[{2}], next{1}[{2}];", type_name(step_[id].dtype), id, share_of(id));
      known_[id] = fmt::format("state{}[{}]", id, is_vector(id) ? "k" : "0");
      for_elements(id, [&] { move_state(id, known_[id], is_vector(id) ? "e" : "0", false); });
    }
    for (std::size_t i = 0; i < layout_.inputs.size(); i++)
      known_[step_.inputs[i]] = sample(i, is_vector(step_.inputs[i]) ? "n + e" : "n");
    source_.open(fmt::format("for (i64 n = 0; n < {}; n++)", length_));
    for (NodeId id = 0; id < std::ssize(step_.nodes); id++) {
      if (step_[id].as<op::Reduce>() != nullptr) add_up(id);
    }
    source_.open("if (lane == 0)");
    const std::vector<std::string> names = compute(results_, known_);
    for (std::size_t i = 0; i < names.size(); i++)
      source_.line("{} = {};", element(layout_.results[i], "n", true), as_type(names[i], layout_.results[i].dtype));
    source_.close();
    advance();
    source_.close();
    return finish(element_count(layout_.rows), warp_size, 0);
  }

 private:
  bool is_vector(NodeId id) const { return count_of(step_[id]) > 1; }
  std::int64_t share_of(NodeId id) const { return ceil_div(count_of(step_[id]), warp_size); }

  // A lane holds element e of a vector in its place k. Every lane holds a number.
  void for_elements(NodeId id, const std::function<void()>& write) {
    source_.line("#pragma unroll {}", share_of(id) <= 32 ? share_of(id) : 4);
    source_.open(fmt::format("for (int k = 0; k < {}; k++)", share_of(id)));
    source_.open(is_vector(id) ? fmt::format("if (const int e = lane + 32 * k; e < {})", count_of(step_[id])) : "");
    write();
    source_.close(2);
  }

  void add_up(NodeId id) {
    const NodeId terms = step_[id].args[0];
    source_.line("{} sum{}{{}};", type_name(step_[id].dtype), id);
    for_elements(terms, [&] { source_.line("sum{0} = sum{0} + {1};", id, compute({terms}, known_)[0]); });
    source_.line("sum{0} = sum_of_lanes(sum{0});", id);
    known_[id] = fmt::format("sum{}", id);
  }

  void advance() {
    for (std::size_t i = 0; i < states_.size(); i++) {
      for_elements(states_[i], [&] { source_.line("next{}[k] = {};", states_[i], compute({next_[i]}, known_)[0]); });
    }
    for (const NodeId id : states_) for_elements(id, [&] { source_.line("state{0}[k] = next{0}[k];", id); });
    if (!layout_.op.checkpoint) return;
    source_.open(fmt::format("if (n + 1 == {})", source_.parameter(*layout_.op.checkpoint, true)));
    source_.line("__syncthreads();");
    for (const NodeId id : states_) {
      if (!is_vector(id)) source_.line("if (lane == 0)");
      for_elements(id, [&] { move_state(id, known_[id], is_vector(id) ? "e" : "0", true); });
    }
    source_.close();
  }

  Names known_;
};

GeneratedStep generate_recur(const Plan& plan, const OperationStep& call) {
  if (std::ranges::all_of(call.regions[0]->nodes, [](const Node& node) { return count_of(node) == 1; })) {
    if (RowsInLanes writer(plan, call); writer.fits()) return {{std::move(writer).write()}};
  }
  return {{RowsInWarps(plan, call).write()}};
}

}  // namespace

const StepCode recur_step{.on_buffers = generate_recur};

}  // namespace wavefuse::core
