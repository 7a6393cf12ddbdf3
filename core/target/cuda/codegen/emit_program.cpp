#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "target/cuda/codegen/program_writer.hpp"

namespace wavefuse::core {
namespace {

// With the arguments as {0}, {1} and {2}. An angle's point on the unit circle is a variable of its own.
const char* pattern_of(ScalarOp op) {
  // clang-format off
  switch (op) {
    case ScalarOp::cast: return "{0}";
    case ScalarOp::negate: return "-{0}";
    case ScalarOp::add: return "{0} + {1}";
    case ScalarOp::subtract: return "{0} - {1}";
    case ScalarOp::multiply: return "{0} * {1}";
    case ScalarOp::divide: return "{0} / {1}";
    case ScalarOp::where: return "{0} != 0 ? {1} : {2}";
    case ScalarOp::conj: return "conj({0})";
    case ScalarOp::real: return "{0}.re";
    case ScalarOp::imag: return "{0}.im";
    case ScalarOp::abs2: return "abs2({0})";
    case ScalarOp::complex: return "{{{0}, {1}}}";
    case ScalarOp::abs: return "fabs({0})";
    case ScalarOp::sqrt: return "sqrt({0})";
    case ScalarOp::exp: return "exp({0})";
    case ScalarOp::log: return "log({0})";
    case ScalarOp::log10: return "log10({0})";
    case ScalarOp::sin: return "{0}_point.im";
    case ScalarOp::cos: return "{0}_point.re";
    case ScalarOp::erf: return "erf({0})";
    case ScalarOp::tan: return "tan({0})";
    case ScalarOp::asin: return "asin({0})";
    case ScalarOp::acos: return "acos({0})";
    case ScalarOp::atan: return "atan({0})";
    case ScalarOp::sinh: return "sinh({0})";
    case ScalarOp::cosh: return "cosh({0})";
    case ScalarOp::tanh: return "tanh({0})";
    case ScalarOp::log2: return "log2({0})";
    case ScalarOp::log1p: return "log1p({0})";
    case ScalarOp::expm1: return "expm1({0})";
    case ScalarOp::floor: return "floor({0})";
    case ScalarOp::round: return "rint({0})";
    case ScalarOp::power: return "pow({0}, {1})";
    case ScalarOp::modulo: return "modulo({0}, {1})";
    case ScalarOp::atan2: return "atan2({0}, {1})";
    case ScalarOp::hypot: return "hypotenuse({0}, {1})";
    case ScalarOp::min: return "minimum({0}, {1})";
    case ScalarOp::max: return "maximum({0}, {1})";
    case ScalarOp::less: return "{0} < {1}";
    case ScalarOp::less_equal: return "{0} <= {1}";
    case ScalarOp::equal: return "{0} == {1}";
    case ScalarOp::not_equal: return "{0} != {1}";
    case ScalarOp::to_float16: return "to_float16({0})";
    case ScalarOp::from_float16: return "from_float16({0})";
    case ScalarOp::to_bfloat16: return "to_bfloat16({0})";
    case ScalarOp::from_bfloat16: return "from_bfloat16({0})";
    case ScalarOp::ranked: return "ranked({0}, {1})";
    case ScalarOp::ranked_place: return "ranked_place({0})";
    case ScalarOp::ranked_value: return "ranked_value({0})";
    case ScalarOp::random: return "random_unit({0}, {1})";
  }
  // clang-format on
  return "";
}

std::string cast_text(const std::string& x, DType from, DType to) {
  if (is_complex(to)) {
    const std::string part = type_name(real_type(to));
    return is_complex(from) ? fmt::format("{{{0}({1}.re), {0}({1}.im)}}", part, x)
                            : fmt::format("{{{}({}), 0}}", part, x);
  }
  if (!is_integer(to) || (is_integer(from) && to == DType::int64))
    return fmt::format("static_cast<{}>({})", type_name(to), x);
  const IntegerRange range = range_of(to);
  const std::int64_t high = to == DType::int64 ? std::numeric_limits<std::int64_t>::max()
                                               : static_cast<std::int64_t>(range.lowest + range.count - 1);
  return fmt::format("{}({}, {}, {})", is_integer(from) ? "saturate" : "round_and_saturate", x,
                     range.lowest == 0 ? "0" : fmt::format("-{}LL - 1", high), high);
}

}  // namespace

bool ProgramWriter::moves_as_pair(BufferId buffer, const Index& first, const Index& second) const {
  const Buffer& memory = plan_.buffers[buffer];
  const bool callers = memory.place == Buffer::Place::input || memory.place == Buffer::Place::output;
  return !is_complex(memory.dtype) && (aligned_ || !callers) && second == first + 1 && is_even(first);
}

std::string ProgramWriter::load_text(const GuardedLoad& load, const Work& work, bool pair) {
  const bool is_carried = load.buffer == carried_;
  if (is_carried && !held_.empty()) return held_;
  const Buffer& read = plan_.buffers[load.buffer];
  const Buffer& written = plan_.buffers[written_];
  const bool in_place = read.place == written.place && read.place != Buffer::Place::table &&
                        read.slot == written.slot && read.offset == written.offset;
  const bool merges = merges_loads_ && !in_place;
  const std::string base = is_carried ? "carried"
                           : merges   ? source_.unchanging_buffer(load.buffer)
                                      : source_.buffer(load.buffer);
  std::string from = address(base, work.bind(load.offset));
  if (pair) from = "(pair_at" + from + ")";
  const char* const function = contains(fresh_, load.buffer)      ? "load_fresh"
                               : load.buffer == widened_          ? "load_widely"
                               : in_place || is_carried || merges ? "*"
                               : contains(passing_, load.buffer)  ? "load_passing"
                                                                  : "load";
  const std::string value = function + from;
  std::string condition;
  for (const auto& [index, count] : load.guards)
    condition += (condition.empty() ? "" : " && ") + within(work.bind(index), count);
  const std::string type = fmt::format(fmt::runtime(pair ? "Complex<{}>" : "{}"), type_name(read.dtype));
  return around_load(load.buffer, type,
                     condition.empty() ? value : fmt::format("{} ? {} : zero<{}>()", condition, value, type));
}

std::string ProgramWriter::twiddle_text(const code::Twiddle& twiddle, DType dtype, const Work& work) {
  Index varying = work.bind(twiddle.row);
  Index other = work.bind(twiddle.column);
  const Variable k{register_counter, work.registers};
  if (depends_on(other, k)) std::swap(varying, other);
  const auto times_other = [&](const Index& index) {
    return fmt::format("{}({}) * ({})", twiddle.n >= std::int64_t{1} << 28 ? "i64" : "int", text(index), text(other));
  };
  const std::string function = fmt::format("twiddle<{}, {}>", type_name(real_type(dtype)), twiddle.n);
  auto group = static_cast<std::int64_t>(std::sqrt(work.registers));
  while (work.registers % group != 0) group--;
  if (group == 1 || depends_on(other, k)) return fmt::format("{}({})", function, times_other(varying));
  const Index part = register_part(varying);
  const Index fine = substitute(part, k, Index(k) % group) - substitute(part, k, 0);
  return fmt::format("{}({}, {}, k % {} != 0)", function, times_other(varying - fine), times_other(fine), group);
}

std::string ProgramWriter::expression(const Program& program, ValueId id, const Work& work) {
  const DType dtype = program[id].dtype;
  const auto name = [](ValueId value) { return fmt::format("x{}", value); };
  return std::visit(Overloaded{[&](const code::Scalar& scalar) { return source_.scalar(dtype, scalar.value); },
                               [&](const code::Position& position) { return text(work.bind(position.index)); },
                               [&](const code::Load& load) {
                                 return load_text({load.buffer, load.offset}, work, false);
                               },
                               [&](const code::Read& read) { return read_text(read, work); },
                               [&](const code::Twiddle& twiddle) { return twiddle_text(twiddle, dtype, work); },
                               [&](const code::Select& select) {
                                 return fmt::format("{} ? x{} : x{}", within(work.bind(select.index), select.count),
                                                    select.inside, select.outside);
                               },
                               [&](const code::Apply& apply) {
                                 const std::vector<ValueId>& args = apply.args;
                                 // Coordinates are float64. Fusing their products into sums would move a mask's edge
                                 // off NumPy's.
                                 if (apply.op == ScalarOp::multiply && dtype == DType::float64) {
                                   return fmt::format("__dmul_rn(x{}, x{})", args[0], args[1]);
                                 }
                                 if (apply.op == ScalarOp::cast)
                                   return cast_text(name(args[0]), program[args[0]].dtype, dtype);
                                 return fmt::format(fmt::runtime(pattern_of(apply.op)), name(args[0]),
                                                    name(args[args.size() / 2]), name(args.back()));
                               }},
                    program[id].code);
}

void ProgramWriter::add_load(const std::map<ValueId, GuardedLoad>& loads, ValueId id, const Work& work, Texts& texts) {
  if (texts.contains(id)) return;
  const GuardedLoad& load = loads.at(id);
  const auto precedes = [&](const GuardedLoad& a, const GuardedLoad& b) {
    return a.buffer == b.buffer && moves_as_pair(a.buffer, a.offset, b.offset) && are_guarded_alike(a, b);
  };
  const auto other = std::find_if(loads.upper_bound(id), loads.end(), [&](const auto& next) {
    return !texts.contains(next.first) && (precedes(load, next.second) || precedes(next.second, load));
  });
  if (other == loads.end()) {
    texts[id] = load_text(load, work, false);
    return;
  }
  const bool leads = precedes(load, other->second);
  source_.line("const auto pair{} = {};", id, load_text(leads ? load : other->second, work, true));
  texts[id] = fmt::format("pair{}.{}", id, leads ? "re" : "im");
  texts[other->first] = fmt::format("pair{}.{}", id, leads ? "im" : "re");
}

void ProgramWriter::emit_program(const Program& program, const std::vector<ValueId>& results, const Work& work,
                                 Texts texts) {
  const std::vector<bool> needed = find_needed(program, results);
  const std::map<ValueId, GuardedLoad> loads = guard_loads(program, results);
  std::set<ValueId> angles;
  StageId last_stage = -1;
  for (ValueId id = 0; id < std::ssize(program); id++) {
    if (!needed[id]) continue;
    if (loads.contains(id)) add_load(loads, id, work, texts);
    const auto* apply = program[id].as<code::Apply>();
    if (apply != nullptr && (apply->op == ScalarOp::sin || apply->op == ScalarOp::cos) &&
        angles.insert(apply->args[0]).second) {
      source_.line("const auto x{0}_point = on_circle(x{0});", apply->args[0]);
    }
    const StageId stage = program[id].stage;
    const std::string comment =
        stage >= 0 && std::exchange(last_stage, stage) != stage ? "  // " + source_.stage_name(stage) : "";
    source_.line("const {} x{} = {};{}", type_name(program[id].dtype), id,
                 texts.contains(id) ? texts[id] : expression(program, id, work), comment);
  }
}

}  // namespace wavefuse::core
