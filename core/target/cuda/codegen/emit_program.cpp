#include <algorithm>
#include <limits>

#include "target/cuda/codegen/program_writer.hpp"

namespace wavefuse::core {
namespace {

// With the arguments as {0}, {1} and {2}.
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
    case ScalarOp::sin: return "sin({0})";
    case ScalarOp::cos: return "cos({0})";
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
    case ScalarOp::hypot: return "hypot({0}, {1})";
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

bool is_even(const Index& index) {
  return index.constant() % 2 == 0 && std::all_of(index.terms().begin(), index.terms().end(),
                                                  [](const Term& term) { return term.coefficient % 2 == 0; });
}

}  // namespace

bool ProgramWriter::moves_as_pair(BufferId buffer, const Index& first, const Index& second) const {
  const Buffer& memory = plan_.buffers[buffer];
  const bool callers = memory.place == Buffer::Place::input || memory.place == Buffer::Place::output;
  return !is_complex(memory.dtype) && (aligned_ || !callers) && second == first + 1 && is_even(first);
}

std::string ProgramWriter::load_text(const code::Load& load, const Work& work, bool pair) {
  const bool is_carried = load.buffer == carried_;
  if (is_carried && !held_.empty()) return held_;
  std::string from = address(is_carried ? "carried" : source_.buffer(load.buffer), work.bind(load.offset));
  if (pair) from = "pair_at" + from;
  const Buffer& read = plan_.buffers[load.buffer];
  const Buffer& written = plan_.buffers[written_];
  const bool in_place = read.place == written.place && read.place != Buffer::Place::table &&
                        read.slot == written.slot && read.offset == written.offset;
  return in_place || is_carried ? "*" + from : pair ? "load(" + from + ")" : "load" + from;
}

std::string ProgramWriter::expression(const Program& program, ValueId id, const Work& work) {
  const DType dtype = program[id].dtype;
  const auto name = [](ValueId value) { return fmt::format("x{}", value); };
  return std::visit(Overloaded{[&](const code::Scalar& scalar) { return source_.scalar(dtype, scalar.value); },
                               [&](const code::Position& position) { return text(work.bind(position.index)); },
                               [&](const code::Load& load) { return load_text(load, work, false); },
                               [&](const code::Read& read) { return read_text(read, work); },
                               [&](const code::Twiddle& twiddle) {
                                 const bool wide = twiddle.n >= std::int64_t{1} << 30;
                                 const std::string row = text(work.bind(twiddle.row));
                                 return fmt::format("twiddle<{}, {}>({}({}) * ({}))", type_name(real_type(dtype)),
                                                    twiddle.n, wide ? "i64" : "int", row,
                                                    text(work.bind(twiddle.column)));
                               },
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

void ProgramWriter::emit_program(const Program& program, const Work& work) {
  std::map<ValueId, std::string> paired;
  StageId last_stage = -1;
  for (ValueId id = 0; id < std::ssize(program); id++) {
    const auto* load = paired.contains(id) ? nullptr : program[id].as<code::Load>();
    for (ValueId other = id + 1; load != nullptr && other < std::ssize(program) && !paired.contains(id); other++) {
      const auto* next = program[other].as<code::Load>();
      if (next == nullptr || next->buffer != load->buffer || paired.contains(other)) continue;
      const bool leads = moves_as_pair(load->buffer, load->offset, next->offset);
      if (!leads && !moves_as_pair(load->buffer, next->offset, load->offset)) continue;
      source_.line("const auto pair{} = {};", id, load_text(leads ? *load : *next, work, true));
      paired[leads ? id : other] = fmt::format("pair{}.re", id);
      paired[leads ? other : id] = fmt::format("pair{}.im", id);
    }
    const StageId stage = program[id].stage;
    const std::string comment =
        stage >= 0 && std::exchange(last_stage, stage) != stage ? "  // " + source_.stage_name(stage) : "";
    source_.line("const {} x{} = {};{}", type_name(program[id].dtype), id,
                 paired.contains(id) ? paired[id] : expression(program, id, work), comment);
  }
}

}  // namespace wavefuse::core
