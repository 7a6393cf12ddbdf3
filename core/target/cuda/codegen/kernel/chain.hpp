// How a block runs transforms over the same axes, one after another, without leaving the chip.
//
// The block's tile is seen as an array with one dimension for each digit: a factor of a transformed axis, a whole axis
// that is not transformed, or the batch row. In a round, each thread holds every value of a few digits in registers
// and transforms along them. It then writes back the places that it read, so one barrier separates two rounds.
// That leaves each axis's digits in reverse order. The next transform takes them in reverse too, so it starts in the
// registers in which the last one ended, and no reordering is ever done.
#pragma once

#include <vector>

#include "plan/plan.hpp"
#include "target/cuda/codegen/kernel/order_batch.hpp"

namespace wavefuse::core {

struct Digit {
  std::int64_t size;
  int axis;                 // of the chain's first phase, or -1 for the batch row
  std::int64_t weight[2];   // in its axis's index, after an even and an odd number of transforms
  std::int64_t stride = 0;  // in shared memory
};

// Butterflies along each of the round's register digits.
struct Action {
  int phase;    // within the chain
  bool starts;  // the phase's program fills the registers first
  bool takes_real_points = false;
};

struct Round {
  std::vector<int> registers;  // digits, the least significant first
  std::vector<int> lanes;      // the other digits, likewise
  std::vector<Action> actions;
  bool lanes_are_free = false;  // no access to memory sets their order
  bool stages_input = false;    // runs the first program and nothing else, where butterflies would load badly
};

struct Chain {
  int first = 0;  // of the kernel's phases
  // For each phase, its loop for each of the first phase's axes. The sink's come last, if it reads from registers.
  std::vector<Variables> loops;
  int count = 0;
  std::vector<Digit> digits;
  std::vector<Round> rounds;
  std::int64_t elements = 0;  // of shared memory, with padding

  bool feeds_sink() const { return std::ssize(loops) > count; }
  std::int64_t size_of(const std::vector<int>& some) const;
};

std::vector<Chain> plan_chains(const Plan& plan, const Kernel& kernel, Neighbours neighbours, int rows, int radix);

// The radix of each round: as few rounds as `most` allows, and as equal as can be.
Sizes choose_radices(std::int64_t points, std::int64_t most);

// Sets the digits' strides and the chain's size, padding so that lanes fall in different banks. It may reorder free
// lanes.
void pad_tile(Chain& chain, std::int64_t element_bytes);

}  // namespace wavefuse::core
