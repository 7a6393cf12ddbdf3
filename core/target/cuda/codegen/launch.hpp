// What the generator hands to whoever runs CUDA text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "ir/links.hpp"
#include "plan/kernel.hpp"

namespace wavefuse::core {

// One kernel parameter, of at most 8 bytes.
namespace argument {

struct Bits {  // a number, in the low bytes
  std::uint64_t bits;
};
struct Address {  // of one of the plan's buffers
  BufferId buffer;
};
struct Table {  // the address of a read-only copy on the device
  std::vector<std::byte> data;
};
struct Scratch {  // an address within the step's scratch memory, whose contents start out undefined
  std::int64_t offset;
};
struct FirstBlock {};  // to be added to each block's number, so that the blocks can be launched in parts

}  // namespace argument
using Argument =
    std::variant<argument::Bits, argument::Address, argument::Table, argument::Scratch, argument::FirstBlock>;

// The elements of a buffer between the first and the last that some blocks load or store.
struct Touch {
  BufferId buffer;
  Range elements;
  bool written;
};

// One-dimensional. Launches with the same source are compiled once.
struct Launch {
  std::string source;  // may include the headers of codegen/device by name
  std::string entry;   // extern "C"
  std::int64_t blocks = 1;
  int threads = 32;
  std::int64_t shared_bytes = 0;  // for `extern __shared__ double2 shared[]`
  std::vector<Argument> arguments;
  std::function<std::vector<Touch>(Range blocks)> touches;  // if it takes a FirstBlock
};

struct GeneratedStep {
  std::vector<Launch> launches;  // in order
  std::int64_t scratch_bytes = 0;
};

}  // namespace wavefuse::core
