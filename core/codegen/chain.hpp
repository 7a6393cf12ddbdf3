// How a block runs transforms over the same axes, one after another, without leaving the chip.
//
// The block's tile is seen as an array with one dimension for each digit: a factor of a transformed axis, a whole axis
// that is not transformed, or the batch row. In a round, each thread holds every value of a few digits in registers
// and transforms along them. It then writes back the places that it read, so one barrier separates two rounds.
// That leaves each axis's digits in reverse order. The next transform takes them in reverse too, so it starts in the
// registers in which the last one ended, and no reordering is ever done.
#pragma once

#include <vector>

#include "codegen/order_batch.hpp"
#include "plan/linked_phases.hpp"
#include "plan/plan.hpp"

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
};

struct Round {
  std::vector<int> registers;  // digits, the least significant first
  std::vector<int> lanes;      // the other digits, likewise
  std::vector<Action> actions;
  bool stages_input = false;  // runs the first program and nothing else, where butterflies would load badly
};

// A tile too large for one block is spread over a cluster by its first digit. The rounds that transform that digit
// reach into the other blocks' shared memory, and the rest stay within their own.
struct Chain : LinkedPhases {
  std::vector<Digit> digits;  // with the size that one block holds
  std::vector<Round> rounds;
  std::int64_t elements = 0;  // of shared memory, with padding
  int cluster = 1;

  bool is_remote(const Round& round) const {
    return cluster > 1 && !round.registers.empty() && round.registers.front() == 0;
  }
  std::int64_t size_in(const Round& round, int digit) const {
    return digits[digit].size * (digit == 0 && is_remote(round) ? cluster : 1);
  }
  // One block's work items, and the elements of each.
  std::int64_t items(const Round& round) const;
  std::int64_t registers(const Round& round) const;
};

struct Tiling {
  Neighbours neighbours = Neighbours::apart;
  int rows = 1;     // batch rows to a block
  int cluster = 1;  // or blocks to a row
};

std::vector<Chain> plan_chains(const Plan& plan, const Kernel& kernel, const Tiling& tiling, int radix);

// The radix of each round: as few rounds as `most` allows, and as equal as can be.
Sizes choose_radices(std::int64_t points, std::int64_t most);

// Sets the digits' strides and the chain's size, padding so that lanes fall in different banks.
void pad_tile(Chain& chain, std::int64_t element_bytes);

}  // namespace wavefuse::core
