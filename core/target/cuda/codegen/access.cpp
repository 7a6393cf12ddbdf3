#include "target/cuda/codegen/access.hpp"

#include <cmath>
#include <limits>

namespace wavefuse::core {

std::optional<Access> main_load(const Plan& plan, const Program& program, std::optional<BufferId> but) {
  std::optional<Access> best;
  for (const Instruction& instruction : program) {
    const auto* load = instruction.as<code::Load>();
    if (load == nullptr || load->buffer == but) continue;
    const std::int64_t bytes = plan.buffers[load->buffer].bytes();
    if (!best || bytes > best->buffer_bytes) best = {load->offset, size_of(instruction.dtype), bytes, load->buffer};
  }
  return best;
}

Access main_store(const Plan& plan, const Sink& sink) {
  const Buffer& buffer = plan.buffers[sink.buffer];
  return {sink.stores.front().offset, size_of(buffer.dtype), buffer.bytes(), sink.buffer};
}

double distance(const Index& offset, Variable variable) {
  const double stride = std::abs(typical_stride(offset, variable));
  return stride == 0 ? std::numeric_limits<double>::infinity() : stride;
}

std::optional<Variable> nearest(const Index& offset, const Variables& variables) {
  std::optional<Variable> best;
  for (const Variable variable : variables) {
    const double bound = best ? distance(offset, *best) : std::numeric_limits<double>::infinity();
    if (distance(offset, variable) < bound) best = variable;
  }
  return best;
}

}  // namespace wavefuse::core
