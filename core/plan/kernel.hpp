// A fused group: what one GPU kernel, or one tiled CPU loop, computes.
#pragma once

#include <complex>
#include <optional>
#include <variant>
#include <vector>

#include "ir/functions.hpp"
#include "ir/graph.hpp"
#include "ir/index.hpp"

namespace wavefuse::core {

using BufferId = int;

namespace code {

struct Scalar {
  std::complex<double> value;
};
struct Position {  // as float64
  Index index;
};
struct Load {  // always in bounds, unless a store's guard is false
  BufferId buffer;
  Index offset;  // in elements of the buffer's dtype, which is the instruction's
};
struct Read {  // an earlier phase's result, in the same batch row
  int phase;
  Indices at;  // one for each of its axes
};
struct Twiddle {  // exp(-2 pi i * row * column / n)
  Index row;
  Index column;
  std::int64_t n;
};
struct Select {  // 0 <= index < count ? inside : outside
  Index index;
  std::int64_t count;
  ValueId inside;
  ValueId outside;
};
struct Apply {
  ScalarOp op;
  std::vector<ValueId> args;
};

}  // namespace code

struct Instruction {
  std::variant<code::Scalar, code::Position, code::Load, code::Read, code::Twiddle, code::Select, code::Apply> code;
  DType dtype = DType::float32;
  StageId stage = -1;

  template <class Code>
  const Code* as() const {
    return std::get_if<Code>(&code);
  }
};

// Straight-line code for one point of a loop nest.
using Program = std::vector<Instruction>;

// Visits the indices that an instruction holds.
void for_each_index(const Instruction& instruction, const std::function<void(const Index&)>& visit);
void for_each_index(Instruction& instruction, const std::function<void(Index&)>& visit);

struct Transform {
  FftKind kind;  // real kinds only where the target has no largest radix
  Axes axes;     // positions in the phase's axes; a real transform's real axis is the last listed
  std::int64_t real_length = 0;
};

struct Reduction {
  ReduceOp op;
  Variables over;  // further loops, inside the phase's axes
};

// Evaluates `value` over `axes` for one batch row, then transforms or reduces it. The result stays on chip, and has
// the shape of `axes`, except on a real transform's real axis.
struct Phase {
  Variables axes;
  Program program;
  ValueId value = 0;
  std::variant<Transform, Reduction> work;
  StageId stage = -1;
};

// 0 <= index < count.
struct Guard {
  Index index;
  std::int64_t count;
};

struct Store {
  Index offset;
  ValueId value;
};

// Evaluates the program over `axes` for one batch row, where every guard holds, and writes the kernel's result.
struct Sink {
  Variables axes;
  std::vector<Guard> guards;
  Program program;
  BufferId buffer = 0;
  std::vector<Store> stores;
};

// Batch rows are independent of each other. A plain map has only batch variables and a sink.
// The sink's buffer may be one that is loaded, if each row loads only what it stores, and no other row does.
struct Kernel {
  Variables batch;
  std::vector<Phase> phases;
  Sink sink;

  // If set, a row runs once for each value of `serial`, and the values that the sink would store are combined. Offsets
  // and the sink's guards do not depend on `serial`.
  struct Accumulation {
    ReduceOp op;
    Variable serial;
  };
  std::optional<Accumulation> accumulation;

  // If set, a row runs `count` times. From the second on it finds in `carried` what the sink stored the time before.
  struct Rounds {
    std::int64_t count;
    BufferId carried;
  };
  std::optional<Rounds> rounds;
};

void for_each_program(const Kernel& kernel, const std::function<void(const Program&)>& visit);
void for_each_index(Kernel& kernel, const std::function<void(Index&)>& visit);
bool has_transform(const Kernel& kernel);

// Gives each transform phase a tile, so that a tile is used again once nothing later reads it. A phase may take the
// tile of one that it reads itself. Other phases get -1.
std::vector<int> assign_tiles(const Kernel& kernel);
// What one batch row holds on chip.
std::int64_t on_chip_bytes(const Kernel& kernel);
// What all of its transforms take in, over all rows.
std::int64_t transformed_bytes(const Kernel& kernel);

}  // namespace wavefuse::core
