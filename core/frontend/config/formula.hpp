// Formulas, parsed into trees.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/config/number.hpp"
#include "frontend/config/yaml.hpp"

namespace wavefuse::core {

using Params = std::map<std::string, Yaml, std::less<>>;

struct Formula {
  enum class Kind : std::uint8_t {
    number,
    value,  // the array called `name`, where "_" is the stage's input
    map,    // the WF_MAP_ operation `op`
    chain,  // its first argument, to which each other one is applied in turn: a map that lacks its own first argument
    index,  // these three ask about the array called `name`; their one argument is the axis
    coord,
    size,
    next_fast_len
  };

  Kind kind = Kind::number;
  int op = 0;
  Number number;
  std::string name;
  bool name_implied = false;  // as in coord(-1)
  std::vector<Formula> arguments;
  int offset = 0;  // in the text, in bytes
  int depth = 1;
};

// A fault at a place in a formula's text.
class FormulaError : public Error {
 public:
  FormulaError(int offset, const std::string& message, std::string hint = {})
      : Error(Fault::input, message, std::move(hint)), offset(offset) {}
  int offset;
};

using IsValue = std::function<bool(const std::string& name)>;

// Writes out each $parameter, and works out every part that is made of numbers alone.
// A name for which `is_value` holds comes before a constant such as pi.
Formula parse_formula(std::string_view text, const Params& params, const IsValue& is_value = {});

// Gives a length, or nothing if it is not known yet.
using SizeOf = std::function<std::optional<std::int64_t>(const Formula& size, int axis)>;
// The formula's value, or nothing if it depends on an array or on a length that is not known.
std::optional<Number> evaluate(const Formula& formula, const SizeOf& size_of);
// The axis that `index`, `coord` or `size` asks about.
int axis_argument(const Formula& formula);

// Runs `work`, and places a FormulaError within the scalar that held the formula.
void within_formula(const Yaml& scalar, const std::function<void()>& work);

bool is_name_character(char letter);
// Whether the text is a single name, other than that of a constant such as pi.
bool is_word(std::string_view text);

}  // namespace wavefuse::core
