// What a back end runs: steps over buffers.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ir/ops/custom.hpp"
#include "ir/ops/repeat.hpp"
#include "plan/kernel.hpp"
#include "plan/target.hpp"

namespace wavefuse::core {

struct Buffer {
  enum class Place : std::uint8_t {
    input,   // the caller's, by `slot`; never written, unless it holds a state
    output,  // the caller's, by `slot`; may hold intermediates before its result
    arena,   // at `offset` in the plan's own memory
    table    // its own memory for the plan's life: `data` if there is any, else what a setup or common step writes
  };
  Place place = Place::arena;
  DType dtype = DType::float32;
  std::int64_t count = 0;
  int slot = 0;
  std::int64_t offset = 0;  // in bytes, a multiple of 256
  std::shared_ptr<const std::vector<std::byte>> data;
  bool strided = false;  // an input whose `count` elements are not dense

  std::int64_t bytes() const { return count * size_of(dtype); }
};

// A dense array in C order.
struct Operand {
  BufferId buffer = 0;
  Sizes sizes;
};

// A transform of a whole buffer: one call of cuFFT, or on the CPU a pass for each axis.
// A real transform's real axis is the last of the array.
// On a GPU the axes are 1 to 3 adjacent ones, and the data of a real inverse is Hermitian.
// A complex transform may be in place. A real inverse may destroy its input, and nothing else does.
struct LibraryFft {
  FftKind kind;
  Axes axes;  // ascending
  Operand input;
  Operand output;
};

// An operation that the target has code of its own for. One that carries state replaces it where it lies, so its last
// input and its last output are one buffer.
struct OperationStep {
  Operation op;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::vector<std::shared_ptr<const Graph>> regions;
};

// How a fused step gets the element of an argument at `axes`.
struct Reading {
  Variables axes;
  Program program;
  ValueId value;

  DType dtype() const { return program[value].dtype; }
};

// An operation that the target has code of its own for, with the maps and views around it. The sink's axes are those of
// the operation's result, which its program reads as phase 0.
struct FusedStep {
  Operation op;
  std::vector<Reading> inputs;
  DType dtype;
  Sink sink;
  std::optional<BufferId> state;  // which it replaces where it lies
};

struct CustomStep {
  op::Custom custom;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  Operand scratch;  // uint8
};

struct Plan;

// Runs a plan of its own for each round. The carried values pass between their outputs and their spares.
struct LoopStep {
  op::Repeat loop;
  std::shared_ptr<const Plan> body;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::vector<Operand> spares;  // none for a single round
};

struct Step {
  std::variant<Kernel, LibraryFft, OperationStep, FusedStep, CustomStep, LoopStep> work;
  std::vector<StageId> stages;  // whose work it does, in order
  std::string reason;           // why it was chosen, or why its result goes to memory
};

// A plan may describe only the first `rows` of a longer batch, so that what passes between its steps stays in the
// cache. A run then repeats the steps for each tile of rows, several at once, each with an arena of its own.
struct Tiles {
  std::int64_t rows = 1;
  std::int64_t total_rows = 1;
  Sizes input_row_bytes;  // by slot; 0 for an input that all rows share
  Sizes output_row_bytes;
  int lanes = 1;
  int lag = 0;  // if one launch does all the steps of all the tiles: how many tiles each step is ahead of the next

  static constexpr std::int64_t fewest = 12;  // of the largest size

  // All lanes' tiles must fit in half the cache, since one in two parts keeps many lines in both. Small tiles on many
  // lanes leave the fewest multiprocessors idle, until they are too small to pay for their launches.
  static constexpr int fewest_lanes = 3;
  static constexpr int most_lanes = 8;
  static std::int64_t most_bytes(const Target& target) { return target.cache_bytes / 2 / fewest_lanes; }
  static std::int64_t best_bytes(const Target& target) {
    return std::clamp<std::int64_t>(4 << 20, target.cache_bytes / 12, target.cache_bytes / 8);
  }
  // In one launch. With larger tiles, too few are under way to hide each other's waits.
  static std::int64_t best_bytes_at_once(const Target& target) { return target.cache_bytes / 48; }
  static std::int64_t most_bytes_at_once(const Target& target) { return target.cache_bytes / 20; }
  static int lanes_for(std::int64_t bytes, const Target& target) {
    return static_cast<int>(std::clamp<std::int64_t>(target.cache_bytes / 2 / bytes, fewest_lanes, most_lanes));
  }

  std::int64_t count() const { return ceil_div(total_rows, rows); }
  // The last tile is moved back to end with the batch. It repeats some rows, so it shares its neighbour's lane.
  std::int64_t first_row(std::int64_t tile) const { return std::min(tile * rows, total_rows - rows); }
  int lane(std::int64_t tile) const { return static_cast<int>(first_row(tile) / rows % lanes); }
  std::int64_t row_bytes(const Buffer& buffer) const;
};

struct Plan {
  Target target;
  std::vector<Buffer> buffers;
  std::vector<Step> setup;  // run once, to fill tables; they read no input and write no output
  std::vector<Step> steps;  // none has zero elements to write
  std::int64_t arena_bytes = 0;
  std::vector<StageLabel> stages;
  std::optional<Tiles> tiles;
  std::size_t common_steps = 0;  // the first of a tiled plan's, which fill tables for all the tiles, once in each run
};

// Those that each tile repeats. None if the plan has no tiles.
std::span<const Step> tiled_steps(const Plan& plan);

// The points along each transformed axis.
Sizes lengths_of(const LibraryFft& fft);
std::vector<BufferId> buffers_read(const Step& step);
std::vector<BufferId> buffers_written(const Step& step);
// For each step, the earlier ones that must finish first, in ascending order: those that write memory which it
// touches, touch memory which it writes, or share the back end's work area with it.
std::vector<std::vector<std::size_t>> find_dependencies(const Plan& plan,
                                                        const std::function<bool(std::size_t)>& uses_work_area);
// Inputs, outputs, tables and the arena. Executable::work_bytes comes on top.
std::int64_t peak_bytes(const Plan& plan);
// As in "window, fft, power".
std::string stage_names(const Plan& plan, const Step& step);
// That of its last stage.
Location location_of(const Plan& plan, const Step& step);
// What kind of work it is, as in "generated kernel, transforms of 64x64".
std::string describe(const Plan& plan, const Step& step);

// Whether a GPU's plan leaves the step to the host: a plugin's with no CUDA code, or a recurrence with few rows.
bool runs_on_host(const Plan& plan, const Step& step);
// Visits the steps of loops' bodies too, after their loop.
void for_each_step(const Plan& plan, const std::function<void(const Plan&, const Step&)>& visit);

// Calls a custom step's host or CUDA function, and turns its failure into an Error that names the stage.
// `address` gives each buffer's memory on that side.
void call_custom(const Plan& plan, const Step& step, bool on_gpu, const std::function<void*(BufferId)>& address,
                 void* stream);

}  // namespace wavefuse::core
