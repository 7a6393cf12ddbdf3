#include "target/cpu/strips/strip_program.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "target/cpu/strips/elementwise.hpp"
#include "target/cpu/strips/shuffled_loops.hpp"

namespace wavefuse::core::cpu {

class StripProgram::Compiler {
 public:
  Compiler(StripProgram& result, const Nest& nest, const Variables& loops, const StripShape& shape)
      : result_(result),
        nest_(nest),
        context_{nest.program, shape, values_varying_with(nest.program, {shape.row, shape.column})},
        changing_(values_varying_with(nest.program, loops)),
        absorbed_(nest.program.size()),
        last_use_(nest.program.size()),
        places_(nest.program.size()) {}

  void compile() {
    result_.value_count_ = nest_.program.size();
    result_.gates_ = Gates(nest_, context_);
    find_scaled_products();
    find_last_uses();
    for (ValueId value = 0; value < end(); ++value) {
      if (!absorbed_[value]) add_instruction(value);
    }
    for (const Store& store : nest_.stores) {
      const StripIndex offset(store.offset, context_);
      result_.outputs_.push_back({store_writer(nest_, offset, dtype_of(store.value)), as_strip(store.value)});
    }
    if (!nest_.guards.empty()) result_.guards_.emplace(nest_.guards, context_);
    if (can_write_directly()) {
      result_.shortcut_ = {nest_.buffer, StripIndex(nest_.stores[0].offset, context_), size_of(dtype_of(end() - 1))};
      if (const auto* load = nest_.program.back().as<code::Load>(); load != nullptr && load->buffer != nest_.buffer)
        result_.shortcut_->source = {load->buffer, {load->offset, context_}, Mover(dtype_of(end() - 1)).copy};
    }
  }

 private:
  ValueId end() const { return static_cast<ValueId>(nest_.program.size()); }
  DType dtype_of(ValueId value) const { return nest_.program[value].dtype; }
  bool varies(ValueId value) const { return context_.varying[value]; }
  std::int64_t strip_bytes(ValueId value) const {
    return size_of(dtype_of(value)) * context_.shape.rows * context_.shape.columns;
  }

  // A filter and its normalisation are one loop, if nothing else reads their product.
  void find_scaled_products() {
    std::vector<int> uses(end());
    for (const Store& store : nest_.stores) ++uses[store.value];
    for (const Instruction& instruction : nest_.program) {
      for (const ValueId operand : operands_of(instruction)) ++uses[operand];
    }
    const auto factors = [&](ValueId value, DType second) {
      const auto* apply = nest_.program[value].as<code::Apply>();
      const bool fits = apply != nullptr && apply->op == ScalarOp::multiply && dtype_of(value) == DType::complex64 &&
                        dtype_of(apply->args[1]) == second;
      return fits ? apply->args : std::vector<ValueId>();
    };
    for (ValueId value = 0; value < end() && scaled_product_loop() != nullptr; ++value) {
      const std::vector<ValueId> outer = factors(value, DType::float32);
      if (outer.empty() || !varies(outer[0]) || varies(outer[1]) || uses[outer[0]] != 1) continue;
      absorbed_[outer[0]] = !factors(outer[0], DType::complex64).empty();
    }
  }

  std::vector<ValueId> operands(ValueId value) const {
    std::vector<ValueId> own = operands_of(nest_.program[value]);
    if (own.empty() || !absorbed_[own[0]]) return own;
    const std::vector<ValueId> inner = operands_of(nest_.program[own[0]]);
    return {inner[0], inner[1], own[1]};
  }

  void find_last_uses() {
    for (ValueId value = 0; value < end(); ++value) {
      for (const ValueId operand : operands(value)) last_use_[operand] = value;
    }
    const auto keep_values_in = [&](const Index& index) {
      for (const ValueId operand : operands_of({code::Position{index}})) {
        last_use_[operand] = end();
        addresses_need_last_ = addresses_need_last_ || operand == end() - 1;
      }
    };
    for (const Guard& guard : nest_.guards) keep_values_in(guard.index);
    for (const Store& store : nest_.stores) {
      keep_values_in(store.offset);
      last_use_[store.value] = end();
    }
    // A selection may hand on one of its values where that lies.
    for (ValueId value = end(); value-- > 0;) {
      if (const auto* select = nest_.program[value].as<code::Select>()) {
        for (const ValueId choice : {select->inside, select->outside})
          last_use_[choice] = std::max(last_use_[choice], last_use_[value]);
      }
      if (varies(value) && !absorbed_[value] && last_use_[value] > value) freed_after_.emplace(last_use_[value], value);
    }
  }

  bool can_write_directly() const {
    if (nest_.fold || nest_.streams || nest_.stores.size() != 1 || nest_.stores[0].value != end() - 1) return false;
    return varies(end() - 1) && !addresses_need_last_;
  }

  std::int64_t fresh_register(std::int64_t bytes) {
    return std::exchange(result_.register_bytes_, result_.register_bytes_ + ceil_div(bytes, 64) * 64);
  }

  // Reusing registers keeps a long program within the first-level cache.
  std::int64_t shared_register(std::int64_t bytes) {
    std::vector<std::int64_t>& free = free_registers_[bytes];
    if (free.empty()) return fresh_register(bytes);
    const std::int64_t place = free.back();
    free.pop_back();
    return place;
  }

  void add_action(ValueId source, Action action) {
    (changing_[source] ? result_.each_strip_ : result_.invariant_).push_back(std::move(action));
  }

  void add_instruction(ValueId value) {
    Operation operation =
        std::visit([&](const auto& code) { return operation_for(code, value); }, nest_.program[value].code);
    places_[value] = varies(value) ? shared_register(strip_bytes(value)) : fresh_register(size_of(dtype_of(value)));
    add_action(value, {std::move(operation), value, places_[value], !varies(value), result_.gates_.gate_of(value)});
    const auto [first, last] = freed_after_.equal_range(value);
    for (auto freed = first; freed != last; ++freed)
      free_registers_[strip_bytes(freed->second)].push_back(places_[freed->second]);
  }

  // The value with an element for each point of the strip.
  ValueId as_strip(ValueId value) {
    if (varies(value)) return value;
    const auto [entry, added] = spread_.try_emplace(value, static_cast<ValueId>(result_.value_count_));
    if (added) {
      ++result_.value_count_;
      add_action(value,
                 {spread_operation(value, dtype_of(value)), entry->second, fresh_register(strip_bytes(value)), false});
    }
    return entry->second;
  }

  ValueId argument(ValueId operand, ValueId user) { return varies(user) ? as_strip(operand) : operand; }

  Operation operation_for(const code::Scalar& scalar, ValueId value) const {
    return scalar_operation(scalar.value, dtype_of(value));
  }

  Operation operation_for(const code::Position& position, ValueId /*value*/) const {
    return position_operation({position.index, context_});
  }

  Operation operation_for(const code::Twiddle& twiddle, ValueId value) const {
    return twiddle_operation({twiddle.row, context_}, {twiddle.column, context_}, twiddle.n, dtype_of(value));
  }

  static Operation operation_for(const code::Read& /*read*/, ValueId /*value*/) {
    throw std::logic_error("a read was not lowered to a load");
  }

  Operation operation_for(const code::Load& load, ValueId value) const {
    const bool same_element = nest_.stores.size() == 1 && nest_.stores[0].offset == load.offset;
    const bool borrow = load.buffer != nest_.buffer || (same_element && varies(value));
    return load_operation(load.buffer, {load.offset, context_}, dtype_of(value), borrow);
  }

  Operation operation_for(const code::Select& select, ValueId value) {
    const ValueId inside = argument(select.inside, value);
    const ValueId outside = argument(select.outside, value);
    return select_operation({select.index, context_}, select.count, inside, outside, dtype_of(value));
  }

  Operation operation_for(const code::Apply& apply, ValueId value) {
    std::vector<ValueId> args = operands(value);
    if (absorbed_[apply.args[0]])
      return looping(scaled_product_loop(), {as_strip(args[0]), as_strip(args[1]), args[2]});
    const bool commutes = apply.op == ScalarOp::add || apply.op == ScalarOp::multiply;
    if (commutes && !varies(args[0]) && dtype_of(args[0]) == dtype_of(args[1])) std::swap(args[0], args[1]);
    std::vector<DType> dtypes(args.size());
    std::transform(args.begin(), args.end(), dtypes.begin(), [&](ValueId arg) { return dtype_of(arg); });

    ElementLoop loop = nullptr;
    if (args.size() == 2 && !varies(args[1])) loop = element_loop_with_scalar(apply.op, dtype_of(value), dtypes);
    if (loop == nullptr) {
      loop = element_loop(apply.op, dtype_of(value), dtypes);
      for (ValueId& arg : args) arg = argument(arg, value);
    }
    return looping(loop, args);
  }

  static Operation looping(ElementLoop loop, std::vector<ValueId> args) {
    args.resize(3, args[0]);
    return [loop, a = args[0], b = args[1], c = args[2]](const Frame& frame, Block strip, std::byte* out) {
      loop(out, frame.values[a], frame.values[b], frame.values[c], strip.count());
      return out;
    };
  }

  StripProgram& result_;
  const Nest& nest_;
  IndexContext context_;
  std::vector<bool> changing_;
  std::vector<bool> absorbed_;  // into the one instruction that reads it
  std::vector<ValueId> last_use_;
  std::multimap<ValueId, ValueId> freed_after_;
  std::vector<std::int64_t> places_;
  std::map<std::int64_t, std::vector<std::int64_t>> free_registers_;  // by size
  std::map<ValueId, ValueId> spread_;
  bool addresses_need_last_ = false;
};

StripProgram::StripProgram(const Nest& nest, const Variables& loops, const StripShape& shape) {
  Compiler(*this, nest, loops, shape).compile();
}

void StripProgram::perform(const Action& action, Frame& frame, Block strip) {
  frame.values[action.value] =
      action.operation(frame, action.uniform ? Block{} : strip, frame.registers + action.place);
}

bool StripProgram::Shortcut::copy(const Frame& frame, Block strip, const Linear& to) const {
  const std::optional<Linear> from = source ? source->offset.whole(frame, strip) : std::nullopt;
  if (!from) return false;
  source->copy({frame.address(buffer) + to.first * element_bytes, to.strides,
                frame.address(source->buffer) + from->first * element_bytes, from->strides, strip.rows, strip.columns});
  return true;
}

void StripProgram::prepare(Frame& frame, Block largest) const {
  for (const Action& action : invariant_) perform(action, frame, largest);
}

void StripProgram::run(Frame& frame, Block strip) const {
  const std::size_t count = each_strip_.size() - (shortcut_ ? 1 : 0);
  const Gates::Open open = gates_.open_in(frame, strip);
  for (std::size_t i = 0; i < count; ++i) {
    if ((open & each_strip_[i].gate) != 0) perform(each_strip_[i], frame, strip);
  }

  std::array<bool, strip_capacity> mask;
  const Holds holds = guards_ ? guards_->test(frame, strip, mask.data()) : Holds::everywhere;
  if (holds == Holds::nowhere) return;

  if (shortcut_) {
    const Action& last = each_strip_.back();
    const std::optional<Linear> linear = shortcut_->offset.whole(frame, strip);
    if (holds == Holds::everywhere && linear && shortcut_->copy(frame, strip, *linear)) return;
    if (holds == Holds::everywhere && linear && linear->is_dense(strip)) {
      std::byte* target = frame.address(shortcut_->buffer) + linear->first * shortcut_->element_bytes;
      frame.values[last.value] = last.operation(frame, strip, target);
      if (frame.values[last.value] == target) return;
    } else {
      perform(last, frame, strip);
    }
  }
  for (const Output& output : outputs_) {
    output.writer(frame, strip, frame.values[output.value], holds == Holds::in_part ? mask.data() : nullptr);
  }
}

}  // namespace wavefuse::core::cpu
