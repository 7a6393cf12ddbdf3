// A recurrence's step as instructions on real numbers, and the interpreter for them.
#pragma once

#include "ir/functions.hpp"
#include "ir/graph.hpp"

namespace wavefuse::core {

struct StepProgram {
  // Those that are not listed are `other`.
  enum class Code : std::uint8_t {
    copy,
    add,
    subtract,
    multiply,
    divide,
    multiply_add,
    multiply_subtract,
    negate,
    abs,
    sqrt,
    length,
    less,
    min,
    max,
    where,
    other,
    fill,
    sum  // from a number to a vector, and back
  };
  // Its operands are places among the registers. Those of a vector instruction are vectors, but for `fill` and `sum`.
  struct Instruction {
    Code code;
    int to, a, b, c;
    int width;
    ScalarFunction::Value (*exact)(const ScalarFunction::Arguments&);
  };
  struct Place {
    int at;
    int width;
  };

  std::vector<double> registers;  // as they start, with the literals. The states come first.
  int state_count = 0;
  std::vector<Instruction> code;
  // One for each real or imaginary part.
  std::vector<Place> inputs;
  std::vector<Place> results;
};

// `step` is the region of an op::Recur with that many inputs.
StepProgram compile_step(const Graph& step, std::size_t inputs);

// As wf_native_step's `advance`. An input of width w has w - 1 more samples, at its start.
void interpret(const StepProgram& program, double* registers, const double* const* inputs, double* const* results,
               std::int64_t count);

}  // namespace wavefuse::core
