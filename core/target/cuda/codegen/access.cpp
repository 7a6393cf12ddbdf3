#include "target/cuda/codegen/access.hpp"

#include <algorithm>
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

std::vector<BufferId> passing_buffers(const Plan& plan, const Kernel& kernel) {
  std::vector<BufferId> passing;
  for (const Step& step : tiled_steps(plan)) {
    const bool is_own = std::get_if<Kernel>(&step.work) == &kernel;
    for (const BufferId id : buffers_read(step)) {
      if (!is_own) std::erase(passing, id);
      if (is_own && plan.buffers[id].place == Buffer::Place::input) passing.push_back(id);
    }
    if (is_own && plan.buffers[kernel.sink.buffer].place == Buffer::Place::output)
      passing.push_back(kernel.sink.buffer);
  }
  std::erase_if(passing, [&](BufferId id) { return plan.tiles->row_bytes(plan.buffers[id]) == 0; });
  return passing;
}

std::optional<BufferId> spilled_input(const Plan& plan, const Kernel& kernel) {
  const auto is_own = [&](const Step& step) { return std::get_if<Kernel>(&step.work) == &kernel; };
  const auto own = std::ranges::find_if(plan.steps, is_own);
  if (own == plan.steps.begin() || own == plan.steps.end() || !has_transform(kernel)) return std::nullopt;
  const std::optional<Access> load = main_load(plan, kernel.phases.front().program);
  if (!load || load->buffer_bytes <= plan.target.cache_bytes || !contains(buffers_written(own[-1]), load->buffer))
    return std::nullopt;
  return load->buffer;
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
