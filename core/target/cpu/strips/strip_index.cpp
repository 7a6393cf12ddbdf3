#include "target/cpu/strips/strip_index.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "ir/dtype.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

using Offsets = std::array<std::int64_t, strip_capacity>;

constexpr std::int64_t far_away = std::numeric_limits<std::int64_t>::max() / 2;

std::pair<std::int64_t, std::int64_t> range_over(const Linear& linear, int rows, int columns) {
  const std::int64_t down = linear.strides.row * (rows - 1);
  const std::int64_t across = linear.strides.column * (columns - 1);
  return {linear.first + std::min<std::int64_t>(down, 0) + std::min<std::int64_t>(across, 0),
          linear.first + std::max<std::int64_t>(down, 0) + std::max<std::int64_t>(across, 0)};
}

// Narrows the block to the columns in which the value stays within [low, high].
bool confine(const Linear& linear, std::int64_t low, std::int64_t high, Block& block) {
  const auto [least, most] = range_over(linear, block.rows, 1);
  if (least < low || most > high) return false;
  const std::int64_t step = std::abs(linear.strides.column);
  const std::int64_t room = linear.strides.column > 0 ? high - most : least - low;
  if (step * (block.columns - 1) > room) block.columns = static_cast<int>(room / step) + 1;
  return true;
}

void fill(const Linear& linear, const Block& block, int pitch, std::int64_t* strip) {
  for (std::int64_t row = 0; row < block.rows; ++row) {
    std::int64_t* out = strip + (block.first_row + row) * pitch + block.first_column;
    std::int64_t value = linear.first + row * linear.strides.row;
    for (int column = 0; column < block.columns; ++column, value += linear.strides.column) out[column] = value;
  }
}

template <class T, class Whole>
void positions_of(const Atom* atom, const std::byte* values, int count, std::int64_t* out) {
  const auto low = static_cast<double>(atom->low);
  const auto high = static_cast<double>(atom->high);
  for (int i = 0; i < count; ++i) {
    const auto value = static_cast<double>(reinterpret_cast<const T*>(values)[i]);
    const double raised = value > low ? value : low;
    out[i] = static_cast<Whole>(std::floor(raised < high ? raised : high));
  }
}

// Only conversions to 32 bits have vector instructions.
auto position_reader(const Atom& atom, DType dtype) {
  return with_part(dtype, [&]<class T>(T) {
    const bool narrow = std::in_range<std::int32_t>(atom.low) && std::in_range<std::int32_t>(atom.high);
    return narrow ? widest<positions_of<T, std::int32_t>>() : positions_of<T, std::int64_t>;
  });
}

// Multiplying and then correcting is several times faster than a 64-bit division.
void divide(std::int64_t* values, int count, std::int64_t divisor, bool want_quotient) {
  const double reciprocal = 1 / static_cast<double>(divisor);
  for (int i = 0; i < count; ++i) {
    auto quotient = static_cast<std::int64_t>((static_cast<double>(values[i]) + 0.5) * reciprocal);
    std::int64_t rest = values[i] - quotient * divisor;
    if (rest < 0 || rest >= divisor) {
      quotient = floor_div(values[i], divisor);
      rest = values[i] - quotient * divisor;
    }
    values[i] = want_quotient ? quotient : rest;
  }
}

}  // namespace

Range columns_within(std::int64_t first, std::int64_t step, std::int64_t count, const Block& block) {
  if (step < 0) return columns_within(count - 1 - first, -step, count, block);
  const auto reaching = [&](std::int64_t value) -> std::int64_t {
    if (first >= value) return 0;
    return first + step * (block.columns - 1) < value ? block.columns : ceil_div(value - first, step);
  };
  return {reaching(0), reaching(count)};
}

StripIndex::StripIndex(const Index& index, const IndexContext& context)
    : constant_(index.constant()), scattered_(linear_run(index, context.shape.column, context.varying) < 8) {
  for (const auto& [atom, coefficient] : index.terms()) {
    if (atom.kind == Atom::Kind::variable) {
      variables_.emplace_back(atom.id, coefficient);
      if (atom.id == context.shape.row.id) strides_.row = coefficient;
      if (atom.id == context.shape.column.id) strides_.column = coefficient;
    } else if (atom.kind == Atom::Kind::value) {
      bends_.push_back({atom, coefficient, std::nullopt, position_reader(atom, context.program[atom.id].dtype),
                        context.varying[atom.id]});
    } else {
      bends_.push_back({atom, coefficient, StripIndex(*atom.operand, context)});
    }
  }
}

std::int64_t StripIndex::linear_part(const Frame& frame) const {
  std::int64_t sum = constant_;
  for (const auto& [id, coefficient] : variables_) sum += frame.at[id] * coefficient;
  return sum;
}

bool StripIndex::piece(const Frame& frame, Block& block, Linear& linear) const {
  linear = {linear_part(frame) + block.first_row * strides_.row + block.first_column * strides_.column, strides_};
  for (const Bend& bend : bends_) {
    Linear part;
    if (!bend.piece(frame, block, part)) return false;
    linear.first += bend.coefficient * part.first;
    linear.strides.row += bend.coefficient * part.strides.row;
    linear.strides.column += bend.coefficient * part.strides.column;
  }
  return true;
}

bool StripIndex::Bend::piece(const Frame& frame, Block& block, Linear& linear) const {
  if (!operand) {
    read_positions(&atom, frame.values[atom.id], 1, &linear.first);
    return true;
  }
  Linear inner;
  if (!operand->piece(frame, block, inner)) return false;

  if (atom.kind == Atom::Kind::clamp) {
    const bool below = inner.first < atom.low;
    const bool above = inner.first > atom.high;
    linear = below || above ? Linear{below ? atom.low : atom.high, {}} : inner;
    if (below) return confine(inner, -far_away, atom.low, block);
    return above ? confine(inner, atom.high, far_away, block) : confine(inner, atom.low, atom.high, block);
  }

  const std::int64_t divisor = atom.divisor;
  const Linear quotient{floor_div(inner.first, divisor), {inner.strides.row / divisor, inner.strides.column / divisor}};
  const Linear rest{inner.first - quotient.first * divisor,
                    {inner.strides.row % divisor, inner.strides.column % divisor}};
  linear = atom.kind == Atom::Kind::quotient ? quotient : rest;
  return confine(rest, 0, divisor - 1, block);
}

std::optional<Linear> StripIndex::whole(const Frame& frame, Block strip) const {
  Block block = strip;
  Linear linear;
  if (scattered_ || !piece(frame, block, linear) || block.columns < strip.columns) return std::nullopt;
  return linear;
}

Holds StripIndex::lies_below(std::int64_t count, const Frame& frame, Block strip) const {
  const std::optional<Linear> linear = whole(frame, strip);
  if (!linear) return Holds::in_part;
  const auto [least, most] = range_over(*linear, strip.rows, strip.columns);
  if (most < 0 || least >= count) return Holds::nowhere;
  return least >= 0 && most < count ? Holds::everywhere : Holds::in_part;
}

void StripIndex::evaluate(const Frame& frame, Block strip, std::int64_t* out) const {
  if (!scattered_) {
    return for_each_piece(frame, strip, [&](Block block, Linear linear) { fill(linear, block, strip.columns, out); });
  }
  // As in a look-up.
  if (bends_.size() == 1 && bends_[0].coefficient == 1 && strides_.row == 0 && strides_.column == 0) {
    bends_[0].evaluate(frame, strip, out);
    const std::int64_t start = linear_part(frame);
    for (int i = 0, count = start != 0 ? strip.count() : 0; i < count; ++i) out[i] += start;
    return;
  }
  fill({linear_part(frame), strides_}, strip, strip.columns, out);
  Offsets part;
  for (const Bend& bend : bends_) {
    bend.evaluate(frame, strip, part.data());
    for (int i = 0; i < strip.count(); ++i) out[i] += bend.coefficient * part[i];
  }
}

void StripIndex::Bend::evaluate(const Frame& frame, Block strip, std::int64_t* out) const {
  const int count = strip.count();
  if (!operand) {
    read_positions(&atom, frame.values[atom.id], varying ? count : 1, out);
    if (!varying) std::fill_n(out + 1, count - 1, out[0]);
    return;
  }
  operand->evaluate(frame, strip, out);
  if (atom.kind != Atom::Kind::clamp) return divide(out, count, atom.divisor, atom.kind == Atom::Kind::quotient);
  for (int i = 0; i < count; ++i) out[i] = std::clamp(out[i], atom.low, atom.high);
}

StripGuards::StripGuards(const std::vector<Guard>& guards, const IndexContext& context) {
  for (const Guard& guard : guards) guards_.emplace_back(StripIndex(guard.index, context), guard.count);
}

Holds StripGuards::test(const Frame& frame, Block strip, bool* mask) const {
  Holds holds = Holds::everywhere;
  for (const auto& [index, count] : guards_) {
    const Holds own = index.lies_below(count, frame, strip);
    if (own == Holds::nowhere) return own;
    if (own == Holds::everywhere) continue;
    if (holds == Holds::everywhere) std::fill_n(mask, strip.count(), true);
    holds = Holds::in_part;
    Offsets values;
    index.evaluate(frame, strip, values.data());
    for (int i = 0; i < strip.count(); ++i) mask[i] = mask[i] && values[i] >= 0 && values[i] < count;
  }
  return holds;
}

}  // namespace wavefuse::core::cpu
