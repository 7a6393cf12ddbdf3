// Recursive descent over Python's grammar of expressions.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <numbers>

#include "frontend/config/diagnostics.hpp"
#include "frontend/config/functions.hpp"
#include "frontend/config/limits.hpp"
#include "wavefuse/abi/stage.h"

namespace wavefuse::core {
namespace {

// Shared by a formula and the parameters that it uses.
struct Shared {
  const IsValue& is_value;
  int terms = 0;
  int nesting = 0;
  std::vector<std::string> open_params;
};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
int term_count(const Formula& formula) {
  int count = 1;
  for (const Formula& argument : formula.arguments) count += term_count(argument);
  return count;
}
void move_to(Formula& formula, int offset) {
  formula.offset = offset;
  for (Formula& argument : formula.arguments) move_to(argument, offset);
}

class Parser {
 public:
  Parser(std::string_view text, const Params& params, Shared& shared) : text_(text), params_(params), shared_(shared) {}

  Formula whole() {
    Formula result = disjunction();
    if (skip_spaces() < text_.size()) unexpected("an operator");
    return result;
  }

 private:
  [[noreturn]] void fail(const std::string& message, std::string hint = {}) const {
    throw FormulaError(here(), message, std::move(hint));
  }
  [[noreturn]] void unexpected(std::string_view wanted) {
    if (skip_spaces() == text_.size()) fail(fmt::format("the formula ends where it needs {}", wanted));
    const std::string_view found = is_name_character(text_[at_]) ? word_ahead() : text_.substr(at_, 1);
    fail(fmt::format("the formula has '{}' where it needs {}", found, wanted),
         found == "^" ? "a power is written **" : "");
  }
  void check_depth(int depth) const {
    if (depth > limit::formula_depth)
      fail(fmt::format("the formula is over the limit of {} levels", limit::formula_depth));
  }
  void spend(int terms) {
    shared_.terms += terms;
    if (shared_.terms > limit::formula_terms) {
      fail(fmt::format("the formula is over the limit of {} terms", limit::formula_terms));
    }
  }

  int here() const { return static_cast<int>(at_); }
  std::size_t skip_spaces() { return at_ = std::min(text_.find_first_not_of(" \t\n", at_), text_.size()); }
  std::string_view word_ahead() const {
    std::size_t end = at_;
    while (end < text_.size() && is_name_character(text_[end])) ++end;
    return text_.substr(at_, end - at_);
  }
  bool take(std::string_view token) {
    skip_spaces();
    if (is_name_character(token[0]) ? word_ahead() != token : !text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  Formula number(Number value, int offset) {
    spend(1);
    return {.number = value, .offset = offset};
  }
  Formula finished(Formula node) {
    spend(1);
    bool constant = true;
    for (const Formula& argument : node.arguments) {
      node.depth = std::max(node.depth, argument.depth + 1);
      constant = constant && argument.kind == Formula::Kind::number;
    }
    check_depth(node.depth);
    const auto value = constant ? evaluate(node, {}) : std::nullopt;
    return value ? Formula{.number = *value, .offset = node.offset} : std::move(node);
  }
  template <class... Arguments>
  Formula map(int op, Formula first, Arguments... rest) {
    Formula node{.kind = Formula::Kind::map, .op = op, .offset = first.offset};
    (node.arguments.push_back(std::move(rest)), ...);
    if (first.kind == Formula::Kind::map || first.kind == Formula::Kind::chain)
      return chained(std::move(first), std::move(node));
    node.arguments.insert(node.arguments.begin(), std::move(first));
    return finished(std::move(node));
  }
  // However long a + b - c + ... grows, it gets no deeper.
  Formula chained(Formula first, Formula step) {
    spend(1);
    Formula chain{.kind = Formula::Kind::chain, .offset = first.offset, .depth = first.depth};
    if (first.kind == Formula::Kind::chain) {
      chain.arguments = std::move(first.arguments);
    } else {
      chain.arguments.push_back(std::move(first));
    }
    for (const Formula& argument : step.arguments) chain.depth = std::max(chain.depth, argument.depth + 1);
    check_depth(chain.depth);
    chain.arguments.push_back(std::move(step));
    return chain;
  }
  Formula nested(Formula (Parser::*rule)()) {
    check_depth(++shared_.nesting);
    Formula result = (this->*rule)();
    --shared_.nesting;
    return result;
  }

  Formula disjunction() {
    Formula left = conjunction();
    while (take("or")) left = map(WF_MAP_OR, std::move(left), conjunction());
    return left;
  }
  Formula conjunction() {
    Formula left = negation();
    while (take("and")) left = map(WF_MAP_AND, std::move(left), negation());
    return left;
  }
  Formula negation() { return take("not") ? map(WF_MAP_NOT, nested(&Parser::negation)) : comparison(); }

  // a < b < c means a < b and b < c.
  Formula comparison() {
    static constexpr std::array<FormulaFunction, 6> operators{{{"<=", WF_MAP_LESS_EQUAL},
                                                               {">=", WF_MAP_LESS_EQUAL},
                                                               {"==", WF_MAP_EQUAL},
                                                               {"!=", WF_MAP_NOT_EQUAL},
                                                               {"<", WF_MAP_LESS},
                                                               {">", WF_MAP_LESS}}};
    Formula left = sum();
    std::optional<Formula> chain;
    while (true) {
      const auto* found = std::find_if(operators.begin(), operators.end(), [&](auto& each) { return take(each.name); });
      if (found == operators.end()) return chain ? std::move(*chain) : std::move(left);
      Formula right = sum();
      if (chain) spend(term_count(left));
      Formula link = found->name[0] == '>' ? map(found->op, right, left) : map(found->op, left, right);
      chain = chain ? map(WF_MAP_AND, std::move(*chain), std::move(link)) : std::move(link);
      left = std::move(right);
    }
  }

  Formula sum() {
    Formula left = product();
    while (take("+") || take("-")) {
      const int op = text_[at_ - 1] == '+' ? WF_MAP_ADD : WF_MAP_SUBTRACT;
      left = map(op, std::move(left), product());
    }
    return left;
  }
  Formula product() {
    Formula left = signed_power();
    while (true) {
      const bool floored = take("//");
      if (!floored && !take("*") && !take("/") && !take("%")) return left;
      const char sign = text_[at_ - 1];
      const int op = sign == '*' ? WF_MAP_MULTIPLY : sign == '/' ? WF_MAP_DIVIDE : WF_MAP_MODULO;
      left = map(op, std::move(left), signed_power());
      if (floored) left = map(WF_MAP_FLOOR, std::move(left));
    }
  }
  Formula signed_power() {
    if (take("+")) return nested(&Parser::signed_power);
    if (take("-")) return map(WF_MAP_NEGATE, nested(&Parser::signed_power));
    Formula base = atom();
    return take("**") ? map(WF_MAP_POWER, std::move(base), nested(&Parser::signed_power)) : std::move(base);
  }

  Formula atom() {
    if (take("(")) {
      Formula inner = nested(&Parser::disjunction);
      if (!take(")")) unexpected("')'");
      return inner;
    }
    if (take("$")) return parameter();
    const int start = here();
    const bool dotted = take(".");  // as in .5, or YAML's .inf and .nan
    const std::string name(word_ahead());
    if (!name.empty() && is_digit(name[0])) return literal(start);
    const bool special = lower_case(name) == "inf" || lower_case(name) == "nan";
    if (name.empty() || name == "and" || name == "or" || name == "not" || (dotted && !special)) {
      at_ = start;
      unexpected("a number or a name");
    }
    at_ += name.size();
    if (take("(")) return call(name, start);
    if (dotted || !shared_.is_value || !shared_.is_value(name)) {
      using Limits = std::numeric_limits<double>;
      if (special)
        return number(Number::real(lower_case(name) == "inf" ? Limits::infinity() : Limits::quiet_NaN()), start);
      if (name == "pi") return number(Number::real(std::numbers::pi), start);
    }
    return finished({.kind = Formula::Kind::value, .name = name, .offset = start});
  }

  Formula literal(int start) {
    std::string digits;
    for (at_ = start; at_ < text_.size(); ++at_) {
      const char letter = text_[at_];
      const bool exponent_sign = (letter == '+' || letter == '-') && (digits.ends_with('e') || digits.ends_with('E'));
      if (!is_name_character(letter) && letter != '.' && !exponent_sign) break;
      if (letter != '_') digits += letter;
    }
    const bool imaginary = digits.ends_with('j') || digits.ends_with('J');
    const char* end = digits.data() + digits.size() - (imaginary ? 1 : 0);
    const auto reads = [&](auto& value) {
      const auto result = std::from_chars(digits.data(), end, value);
      return result.ec == std::errc() && result.ptr == end;
    };
    if (std::int64_t whole = 0; !imaginary && reads(whole)) return number(Number::integer(whole), start);
    if (double real = 0; reads(real)) return number(imaginary ? Number{{0, real}, true} : Number::real(real), start);
    throw FormulaError(start, fmt::format("'{}' is not a number that float64 can hold", digits),
                       "write numbers like 48000, 2.4e6 or 1j, with no unit, and products with *");
  }

  Formula parameter() {
    const int start = here() - 1;
    const std::string name(word_ahead());
    at_ += name.size();
    const auto found = params_.find(name);
    if (found == params_.end()) {
      std::vector<std::string> names;
      for (const auto& each : params_) names.push_back(each.first);
      throw FormulaError(start, fmt::format("unknown parameter '${}'", name),
                         suggest(name, names, "declare it under 'params'"));
    }
    auto& open = shared_.open_params;
    if (std::find(open.begin(), open.end(), name) != open.end()) {
      throw FormulaError(start, fmt::format("the parameter '${}' is defined by itself", name));
    }
    if (!found->second.is(Yaml::Kind::scalar)) {
      throw FormulaError(start, fmt::format("the parameter '${}' is not a number or a formula", name));
    }
    open.push_back(name);
    try {
      Formula value = Parser(found->second.text, params_, shared_).nested(&Parser::whole);
      open.pop_back();
      move_to(value, start);
      return value;
    } catch (FormulaError& error) {
      error.offset = start;
      if (error.hint.empty()) error.hint = fmt::format("${} is '{}'", name, found->second.text.substr(0, 80));
      throw;
    }
  }

  Formula call(const std::string& name, int start) {
    const FormulaFunction function = function_named(name, start);
    Formula node{.kind = function.kind, .op = function.op, .name = "_", .name_implied = true, .offset = start};
    auto& arguments = node.arguments;
    do {
      arguments.push_back(nested(&Parser::disjunction));
    } while (take(","));
    if (!take(")")) unexpected("',' or ')'");

    const bool about_array =
        node.kind == Formula::Kind::index || node.kind == Formula::Kind::coord || node.kind == Formula::Kind::size;
    if (about_array && arguments.size() == 2 && arguments[0].kind == Formula::Kind::value) {
      node.name = arguments[0].name;
      node.name_implied = false;
      arguments.erase(arguments.begin());
    }
    while ((name == "min" || name == "max") && arguments.size() > 2) {
      arguments[0] = map(node.op, std::move(arguments[0]), std::move(arguments.back()));
      arguments.pop_back();
    }
    if (arguments.size() != function.arity) {
      throw FormulaError(start, fmt::format("'{}' takes {} argument{}, not {}", name, function.arity,
                                            function.arity == 1 ? "" : "s", arguments.size()));
    }
    if (name == "ceil") return map(WF_MAP_NEGATE, map(node.op, map(WF_MAP_NEGATE, std::move(arguments[0]))));
    return finished(std::move(node));
  }

  std::string_view text_;
  const Params& params_;
  Shared& shared_;
  std::size_t at_ = 0;
};

}  // namespace

Formula parse_formula(std::string_view text, const Params& params, const IsValue& is_value) {
  Shared shared{is_value};
  return Parser(text, params, shared).whole();
}

}  // namespace wavefuse::core
