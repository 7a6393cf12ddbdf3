#include "frontend/config/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "frontend/config/diagnostics.hpp"
#include "ir/extent.hpp"

namespace wavefuse::core {
namespace {

Number next_fast_len(const Number& least, int offset) {
  const auto length = least.whole();
  constexpr std::int64_t longest = std::int64_t{1} << 48;
  if (!length || *length < 0 || *length > longest) {
    throw FormulaError(offset, fmt::format("next_fast_len needs a length, not {}", to_string(least)));
  }
  return Number::integer(*length == 0 ? 0 : next_smooth(*length));
}

// A map or next_fast_len, whose own arguments follow those given.
std::optional<Number> applied(const Formula& formula, std::vector<Number> arguments, const SizeOf& size_of) {
  for (const Formula& argument : formula.arguments) {
    const auto number = evaluate(argument, size_of);
    if (!number) return std::nullopt;
    arguments.push_back(*number);
  }
  if (formula.kind == Formula::Kind::next_fast_len) return next_fast_len(arguments.front(), formula.offset);
  return calculate(formula.op, arguments);
}

}  // namespace

int axis_argument(const Formula& formula) {
  const Formula& axis = formula.arguments.front();
  const auto whole = axis.kind == Formula::Kind::number ? axis.number.whole() : std::nullopt;
  if (!whole || *whole < -INT16_MAX || *whole > INT16_MAX) {
    throw FormulaError(axis.offset, "this must be an axis: a small whole number, such as -1",
                       "the forms are index(axis), coord(axis), size(axis) and size(name, axis)");
  }
  return static_cast<int>(*whole);
}

std::optional<Number> evaluate(const Formula& formula, const SizeOf& size_of) {
  using Kind = Formula::Kind;
  if (formula.kind == Kind::number) return formula.number;
  if (formula.kind == Kind::size) {
    const auto size = size_of ? size_of(formula, axis_argument(formula)) : std::nullopt;
    return size ? std::optional(Number::integer(*size)) : std::nullopt;
  }
  if (formula.kind == Kind::map || formula.kind == Kind::next_fast_len) return applied(formula, {}, size_of);
  if (formula.kind != Kind::chain) return std::nullopt;
  std::optional<Number> result = evaluate(formula.arguments.front(), size_of);
  for (std::size_t i = 1; result && i < formula.arguments.size(); ++i) {
    result = applied(formula.arguments[i], {*result}, size_of);
  }
  return result;
}

void within_formula(const Yaml& scalar, const std::function<void()>& work) {
  at_location(scalar.location(), [&] {
    try {
      work();
    } catch (FormulaError& error) {
      if (error.location.line != 0 || scalar.overridden) throw;
      error.location = scalar.location();
      error.location.column += error.offset + (scalar.quoted ? 1 : 0);
      throw;
    }
  });
}

bool is_name_character(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         letter == '_' || static_cast<unsigned char>(letter) >= 0x80;
}

bool is_word(std::string_view text) {
  return !text.empty() && (text[0] < '0' || text[0] > '9') &&
         std::all_of(text.begin(), text.end(), is_name_character) &&
         parse_formula(text == "not" || text == "and" || text == "or" ? "_" : text, {}).kind == Formula::Kind::value;
}

}  // namespace wavefuse::core
