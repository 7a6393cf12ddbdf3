#include "target/cuda/codegen/kernel/emit.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t longest_single_sum = 64;  // for one thread; longer ones are kept in double precision
constexpr std::int64_t most_written_out = 33;
constexpr std::int64_t largest_batch = 8;

// The float32 and the place, if the phase searches for the largest of such pairs.
std::optional<std::pair<ValueId, ValueId>> searched_pair(const Phase& phase) {
  const auto* rank = phase.program[phase.value].as<code::Apply>();
  if (rank == nullptr || rank->op != ScalarOp::ranked) return std::nullopt;
  const auto* cast = phase.program[rank->args[0]].as<code::Apply>();
  if (cast == nullptr || cast->op != ScalarOp::cast || phase.program[cast->args[0]].dtype != DType::float32)
    return std::nullopt;
  return std::pair(cast->args[0], rank->args[1]);
}

}  // namespace

std::string reducer_name(ReduceOp op) { return op == ReduceOp::sum ? "Sum" : op == ReduceOp::min ? "Min" : "Max"; }

void Emitter::emit_reduction(int phase) {
  const Phase& own = kernel_.phases[phase];
  const auto& [op, over] = std::get<Reduction>(own.work);
  const auto [lanes, adjacent] = block_.teams[phase];
  const std::int64_t teams = block_.threads / lanes;
  const std::int64_t terms = point_count(over);
  const Variable item{item_counter, block_.rows * point_count(own.axes)};
  Work work = share_out(own.axes, item, block_.neighbours == Neighbours::in_the_data);
  work.loops[over.front().id] = Variable{term_counter, terms};

  const DType dtype = own.program[own.value].dtype;
  const bool widened = op == ReduceOp::sum && terms > lanes * longest_single_sum;
  const DType sum_type = widened ? floating_type(is_complex(dtype), true) : dtype;
  const auto convert = [&](const std::string& x, DType to) {
    if (sum_type == dtype) return x;
    const std::string part = type_name(real_type(to));
    return is_complex(to) ? fmt::format("{0}{{{1}({2}.re), {1}({2}.im)}}", type_name(to), part, x)
                          : fmt::format("{}({})", part, x);
  };

  const std::int64_t trips = ceil_div(item.extent, teams);
  source_.line("#pragma unroll {}", terms <= 8 * lanes || trips == 1 ? 4 : 1);
  source_.open(fmt::format("for (int trip = 0; trip < {}; trip++)", trips));
  source_.line("const int lane = thread {}, w = thread {} + trip * {};",
               adjacent ? fmt::format("% {}", lanes) : fmt::format("/ {}", teams),
               adjacent ? fmt::format("/ {}", lanes) : fmt::format("% {}", teams), teams);
  source_.line("auto sum = {}::start<{}>();", reducer_name(op), type_name(sum_type));
  source_.open(fmt::format("if (w < {})", item.extent));
  declare_row(work);
  const std::string first = lanes == 1 ? "0" : "lane";
  const std::string count = source_.integer(terms, false);
  const auto searched = searched_pair(own);
  if (searched) source_.line("Leader leader{{Max::start<float>(), {}}};", first);
  // Written out, it keeps its loads in flight together, and a later phase finds them in registers.
  const std::int64_t each = ceil_div(terms, lanes);
  const bool is_shared = kernel_.phases.size() > 1 || !kernel_.sink.axes.empty();
  const bool is_written_out =
      trips == 1 && each <= most_written_out && each * std::ssize(own.program) <= longest_written_out && is_shared;
  if (is_written_out) {
    source_.open(fmt::format("EACH(j, {0}) if (const int m = {1} + j * {2}; j < {3} || m < {4})", each, first, lanes,
                             terms / lanes, count));
  } else {
    const std::int64_t batch = ceil_div(each, ceil_div(each, largest_batch));
    source_.open(fmt::format("each_term<{}, {}, {}, {}>({}, {}, [&](int m, bool is_new)", lanes, batch,
                             terms >= lanes * batch, terms % (lanes * batch) != 0, first, count));
  }
  const ValueId term = searched ? searched->first : own.value;
  emit_program(own.program, {term}, work);
  const std::string name = fmt::format("x{}", term);
  source_.line("{}{};  // {}", op == ReduceOp::sum && !is_written_out ? "if (is_new) " : "",
               searched ? fmt::format("leader.meet({}, m)", name)
                        : fmt::format("sum = {}::combine(sum, {})", reducer_name(op), convert(name, sum_type)),
               source_.stage_name(own.stage));
  source_.close(1, is_written_out ? "" : ");");
  if (searched) {
    source_.open(fmt::format("if (const int m = leader.term; m < {})", count));
    emit_program(own.program, {searched->second}, work);
    source_.line("sum = ranked(leader.value, x{});", searched->second);
    source_.close();
  }
  source_.close();
  if (lanes > 1) {
    source_.line("sum = combine_lanes<{}, {}, {}>(sum, {});", reducer_name(op), lanes, adjacent ? 1 : teams,
                 shared_array(sum_type, block_.scratch_offset));
  }
  source_.line("if (lane == 0 && w < {}) {} = {};", item.extent,
               result_at(phase, work.row, work.bind(flatten(own.axes))), convert("sum", dtype));
  source_.close();
  barrier();
}

}  // namespace wavefuse::core
