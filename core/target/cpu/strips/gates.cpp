#include "target/cpu/strips/gates.hpp"

#include <algorithm>

namespace wavefuse::core::cpu {

Gates::Gates(const Nest& nest, const IndexContext& context) : gates_(nest.program.size(), -1) {
  constexpr std::size_t most_choices = 31;
  // A gate's number is larger than those of the gates around it.
  const auto use = [&](ValueId value, int gate) {
    int& common = gates_[value];
    if (common < 0) common = gate;
    while (common != gate) {
      int& inner = common > gate ? common : gate;
      inner = choices_[(inner - 1) / 2].gate;
    }
  };
  const auto values_in = [](const Index& index) { return operands_of({code::Position{index}}); };
  const auto use_all = [&](const std::vector<ValueId>& values, int gate) {
    for (const ValueId value : values) use(value, gate);
  };
  for (const Guard& guard : nest.guards) use_all(values_in(guard.index), 0);
  for (const Store& store : nest.stores) {
    use_all(values_in(store.offset), 0);
    use(store.value, 0);
  }
  for (auto value = static_cast<ValueId>(gates_.size()); value-- > 0;) {
    // One number costs little, and may be spread over a strip by an action of its own.
    if (gates_[value] < 0 || !context.varying[value]) gates_[value] = 0;
    const auto* select = nest.program[value].as<code::Select>();
    if (select == nullptr || choices_.size() == most_choices || !values_in(select->index).empty()) {
      use_all(operands_of(nest.program[value]), gates_[value]);
      continue;
    }
    choices_.push_back(
        {{select->index, context}, select->count, gates_[value], depends_on(select->index, context.shape.column)});
    use(select->inside, 2 * static_cast<int>(choices_.size()) - 1);
    use(select->outside, 2 * static_cast<int>(choices_.size()));
  }
}

int Gates::columns_alike(const Frame& frame, Block strip) const {
  std::int64_t columns = strip.columns;
  for (const Choice& choice : choices_) {
    const std::optional<Linear> linear = choice.by_columns ? choice.index.whole(frame, strip) : std::nullopt;
    if (!linear || (strip.rows > 1 && linear->strides.row != 0)) continue;
    const Range inside = columns_within(linear->first, linear->strides.column, choice.count, strip);
    if (!inside.empty()) columns = std::min(columns, inside.begin > 0 ? inside.begin : inside.end);
  }
  return static_cast<int>(columns);
}

Gates::Open Gates::open_in(const Frame& frame, Block strip) const {
  Open open = always;
  for (std::size_t i = 0; i < choices_.size(); ++i) {
    if ((open >> choices_[i].gate & 1) == 0) continue;
    const Holds holds = choices_[i].index.lies_below(choices_[i].count, frame, strip);
    if (holds != Holds::nowhere) open |= always << (2 * i + 1);
    if (holds != Holds::everywhere) open |= always << (2 * i + 2);
  }
  return open;
}

}  // namespace wavefuse::core::cpu
