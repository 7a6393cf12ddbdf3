// Runs a pipeline on blocks of samples, as a program gets them. Link wavefuse::wavefuse.
//
//   wavefuse::Stream stream = pipeline.stream({{"iq", {wavefuse::DType::complex64, {0}}}});
//   for (const auto& block : blocks) play(stream.push({{"iq", std::as_bytes(std::span(block))}}).at("audio"));
//   stream.set({{"station", "250e3"}});
//   const wavefuse::Pieces tails = stream.finish();
#pragma once

#include <cstddef>
#include <span>

#include "wavefuse/pipeline.hpp"

#pragma GCC visibility push(default)

namespace wavefuse {

struct DeviceBlock {
  DevicePointer pointer;
  std::size_t bytes = 0;
};

// What an output has gained. Its memory lasts as long as a copy of it does.
struct Piece {
  ArrayType type;  // dense on the host. On a device, `strides` puts the axis that grows first
  std::vector<AxisInfo> axes;
  std::shared_ptr<const void> data;  // on the device, if the blocks were
};
using Pieces = std::map<std::string, Piece>;

// One run, whose pieces join to the result of a whole one. It is a cheap handle, whose copies share the run.
class Stream {
 public:
  // The inputs that take blocks, with -1 for the length that grows.
  const std::vector<Port>& inputs() const;

  // Takes a block in C order for each of those inputs, all of one length, which may be 0. It gives all that they
  // complete of each output that grows. A push that is refused changes nothing.
  Pieces push(const std::map<std::string, std::span<const std::byte>>& blocks) const;
  // The same in the device's memory, which for the CPU is the host's. It works on the cudaStream_t, and waits for that.
  // A piece's memory is used again, on the next push's stream, once it is let go. A run takes one kind of block only.
  Pieces push_on_device(const std::map<std::string, DeviceBlock>& blocks, void* stream = nullptr) const;
  // Changes parameters that the config lists as `live`, from the next sample pushed. Values are as --set takes them.
  // A change that is refused changes nothing. It may be called beside a push.
  void set(const std::map<std::string, std::string>& params) const;
  // Ends the inputs. It gives the tail of each output that grows, and all of each other one.
  Pieces finish() const;

  struct State;

 private:
  friend class Pipeline;
  explicit Stream(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

}  // namespace wavefuse

#pragma GCC visibility pop
