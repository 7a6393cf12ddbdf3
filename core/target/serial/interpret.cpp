#include <array>

#include "target/serial/step_program.hpp"

namespace wavefuse::core {
namespace {

double hypotenuse(double a, double b) {
  const double square = a * a + b * b;
  return std::isnormal(square) ? std::sqrt(square) : std::hypot(a, b);
}

// In four lanes, which the compiler can keep in vectors.
double sum_of(const double* terms, int count) {
  std::array<double, 4> sums{};
  int i = 0;
  for (; i + 4 <= count; i += 4) {
    for (int lane = 0; lane < 4; lane++) sums[lane] += terms[i + lane];
  }
  for (; i < count; i++) sums[0] += terms[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

template <bool vectors>
[[gnu::always_inline]] inline void execute(const StepProgram::Instruction& line, double* registers) {
  using Code = StepProgram::Code;
  const int width = vectors ? line.width : 1;
  double* const to = registers + line.to;
  const auto each = [&](auto function) {
    for (int i = 0; i < width; i++)
      to[i] = function(registers[line.a + i], registers[line.b + i], registers[line.c + i]);
  };
  // clang-format off
#define WAVEFUSE_CODE(name, value) \
  case Code::name: return each([&]([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double c) -> double { return value; })
  switch (line.code) {
    WAVEFUSE_CODE(copy, a);
    WAVEFUSE_CODE(add, a + b);
    WAVEFUSE_CODE(subtract, a - b);
    WAVEFUSE_CODE(multiply, a * b);
    WAVEFUSE_CODE(divide, a / b);
    WAVEFUSE_CODE(multiply_add, c + a * b);
    WAVEFUSE_CODE(multiply_subtract, c - a * b);
    WAVEFUSE_CODE(negate, -a);
    WAVEFUSE_CODE(abs, std::abs(a));
    WAVEFUSE_CODE(sqrt, std::sqrt(a));
    WAVEFUSE_CODE(length, hypotenuse(a, b));
    WAVEFUSE_CODE(less, a < b ? 1 : 0);
    WAVEFUSE_CODE(min, a < b || std::isnan(a) ? a : b);
    WAVEFUSE_CODE(max, a > b || std::isnan(a) ? a : b);
    WAVEFUSE_CODE(where, a != 0 ? b : c);
    WAVEFUSE_CODE(other, line.exact({a, b, c, a, b}).real());
    case Code::fill: return void(std::fill_n(to, width, registers[line.a]));
    case Code::sum: return void(*to = sum_of(registers + line.a, width));
  }
#undef WAVEFUSE_CODE
  // clang-format on
}

template <bool vectors>
void run_samples(const StepProgram& program, double* registers, const double* const* inputs, double* const* results,
                 std::int64_t count) {
  for (std::int64_t n = 0; n < count; n++) {
    const double* const* input = inputs;
    for (const auto [at, width] : program.inputs) std::copy_n(*input++ + n, vectors ? width : 1, registers + at);
    for (const StepProgram::Instruction& line : program.code) {
      vectors&& line.width > 1 ? execute<true>(line, registers) : execute<false>(line, registers);
    }
    double* const* result = results;
    for (const StepProgram::Place place : program.results) (*result++)[n] = registers[place.at];
  }
}

}  // namespace

void interpret(const StepProgram& program, double* registers, const double* const* inputs, double* const* results,
               std::int64_t count) {
  const bool vectors = std::ranges::any_of(program.code, [](const auto& line) { return line.width > 1; });
  (vectors ? run_samples<true> : run_samples<false>)(program, registers, inputs, results, count);
}

}  // namespace wavefuse::core
