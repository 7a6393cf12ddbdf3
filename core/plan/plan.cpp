#include "plan/plan.hpp"

#include <algorithm>

#include "ir/ops/recur.hpp"

namespace wavefuse::core {
namespace {

std::vector<BufferId> buffers_of(const std::vector<Operand>& operands) {
  std::vector<BufferId> buffers;
  buffers.reserve(operands.size());
  for (const Operand& operand : operands) buffers.push_back(operand.buffer);
  return buffers;
}

void add_loaded(const Program& program, std::vector<BufferId>& buffers) {
  for (const Instruction& instruction : program) {
    const auto* load = instruction.as<code::Load>();
    if (load != nullptr && !contains(buffers, load->buffer)) buffers.push_back(load->buffer);
  }
}

std::vector<BufferId> buffers_loaded(const Kernel& kernel) {
  std::vector<BufferId> buffers;
  for_each_program(kernel, [&](const Program& program) { add_loaded(program, buffers); });
  return buffers;
}

std::vector<BufferId> buffers_loaded(const FusedStep& step) {
  std::vector<BufferId> buffers;
  for (const Reading& input : step.inputs) add_loaded(input.program, buffers);
  add_loaded(step.sink.program, buffers);
  if (step.state) buffers.push_back(*step.state);
  return buffers;
}

std::string transform_name(FftKind kind, const Sizes& lengths) {
  std::string text = is_real(kind) ? "real " : "";
  text += is_inverse(kind) ? "inverse" : "forward";
  for (std::size_t i = 0; i < lengths.size(); i++) text += (i == 0 ? " " : "x") + std::to_string(lengths[i]);
  return text;
}

std::string describe_kernel(const Kernel& kernel, bool gpu) {
  std::string text;
  for (const Phase& phase : kernel.phases) {
    text += text.empty() ? ": " : ", ";
    if (const auto* transform = std::get_if<Transform>(&phase.work)) {
      Sizes lengths;
      for (const int axis : transform->axes) lengths.push_back(phase.axes[axis].extent);
      if (transform->kind == FftKind::real_inverse) lengths.back() = transform->real_length;
      text += transform_name(transform->kind, lengths);
    } else {
      text += "reduction of " + std::to_string(point_count(std::get<Reduction>(phase.work).over));
    }
  }
  if (kernel.accumulation) text += ", accumulating " + std::to_string(kernel.accumulation->serial.extent) + " rows";
  if (kernel.rounds) text += ", " + std::to_string(kernel.rounds->count) + " rounds on chip";
  return (gpu ? "generated kernel" : "tiled loop") + text;
}

std::string describe_loop(const LoopStep& step) {
  const Plan& body = *step.body;
  if (step.loop.times == 1 && step.loop.rounds_in_kernel > 1) return describe(body, body.steps.front());
  return fmt::format("loop: {}{} times {} step{}", step.loop.stop >= 0 ? "up to " : "", step.loop.times,
                     body.steps.size(), body.steps.size() == 1 ? "" : "s");
}

// What a plan holds besides its caller's buffers.
std::int64_t own_bytes(const Plan& plan) {
  std::int64_t bytes = plan.arena_bytes * (plan.tiles ? plan.tiles->lanes : 1);
  for (const Buffer& buffer : plan.buffers) bytes += buffer.place == Buffer::Place::table ? buffer.bytes() : 0;
  for (const Step& step : plan.steps) {
    if (const auto* loop = std::get_if<LoopStep>(&step.work)) bytes += own_bytes(*loop->body);
  }
  return bytes;
}

}  // namespace

std::span<const Step> tiled_steps(const Plan& plan) {
  return std::span(plan.steps).subspan(plan.tiles ? plan.common_steps : plan.steps.size());
}

Sizes lengths_of(const LibraryFft& fft) {
  const Sizes& sizes = fft.kind == FftKind::real_inverse ? fft.output.sizes : fft.input.sizes;
  Sizes lengths;
  for (const int axis : fft.axes) lengths.push_back(sizes[axis]);
  return lengths;
}

std::vector<BufferId> buffers_read(const Step& step) {
  return std::visit(Overloaded{[](const Kernel& kernel) { return buffers_loaded(kernel); },
                               [](const FusedStep& fused) { return buffers_loaded(fused); },
                               [](const LibraryFft& fft) { return std::vector{fft.input.buffer}; },
                               [](const auto& call) { return buffers_of(call.inputs); }},
                    step.work);
}

std::vector<BufferId> buffers_written(const Step& step) {
  return std::visit(
      Overloaded{[](const Kernel& kernel) { return std::vector{kernel.sink.buffer}; },
                 [](const FusedStep& fused) {
                   return fused.state ? std::vector{fused.sink.buffer, *fused.state} : std::vector{fused.sink.buffer};
                 },
                 [](const LibraryFft& fft) { return std::vector{fft.output.buffer}; },
                 [](const LoopStep& loop) {
                   std::vector<Operand> all = loop.outputs;
                   all.insert(all.end(), loop.spares.begin(), loop.spares.end());
                   return buffers_of(all);
                 },
                 [](const auto& call) { return buffers_of(call.outputs); }},
      step.work);
}

std::int64_t Tiles::row_bytes(const Buffer& buffer) const {
  if (buffer.place == Buffer::Place::input) return input_row_bytes[buffer.slot];
  return buffer.place == Buffer::Place::output ? output_row_bytes[buffer.slot] : 0;
}

std::int64_t peak_bytes(const Plan& plan) {
  std::int64_t bytes = own_bytes(plan);
  if (plan.tiles) {
    for (const Sizes& slots : {plan.tiles->input_row_bytes, plan.tiles->output_row_bytes}) {
      for (const std::int64_t row : slots) bytes += row * (plan.tiles->total_rows - plan.tiles->rows);
    }
  }
  std::vector<std::int64_t> outputs;  // several buffers may take turns in one output
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.place == Buffer::Place::output) {
      outputs.resize(std::max<std::size_t>(outputs.size(), buffer.slot + 1));
      outputs[buffer.slot] = std::max(outputs[buffer.slot], buffer.bytes());
    } else if (buffer.place == Buffer::Place::input) {
      bytes += buffer.bytes();
    }
  }
  for (const std::int64_t output : outputs) bytes += output;
  return bytes;
}

std::string stage_names(const Plan& plan, const Step& step) {
  std::string names;
  for (const StageId stage : step.stages) names += (names.empty() ? "" : ", ") + plan.stages[stage].name;
  return names.empty() ? "copy" : names;
}

Location location_of(const Plan& plan, const Step& step) {
  return step.stages.empty() ? Location{} : plan.stages[step.stages.back()].location;
}

bool runs_on_host(const Plan& plan, const Step& step) {
  if (!plan.target.own_memory) return false;
  if (const auto* custom = std::get_if<CustomStep>(&step.work)) return custom->custom.code->table.cuda == nullptr;
  const auto* call = std::get_if<OperationStep>(&step.work);
  const auto* recur = call != nullptr ? call->op.as<op::Recur>() : nullptr;
  if (recur == nullptr) return false;
  Sizes rows = call->outputs.front().sizes;
  rows[recur->axis] = 1;
  return element_count(rows) < plan.target.least_serial_rows;
}

void for_each_step(const Plan& plan, const std::function<void(const Plan&, const Step&)>& visit) {
  for (const Step& step : plan.steps) {
    visit(plan, step);
    if (const auto* loop = std::get_if<LoopStep>(&step.work)) for_each_step(*loop->body, visit);
  }
}

std::string describe(const Plan& plan, const Step& step) {
  const bool gpu = plan.target.gpu;
  const std::string tiles = std::ranges::any_of(tiled_steps(plan), [&](const Step& each) { return &each == &step; })
                                ? ", on each of " + std::to_string(plan.tiles->count()) +
                                      " tiles that fit the L2 cache" +
                                      (plan.tiles->lag > 0 ? ", in one launch with the others" : "")
                                : "";
  return std::visit(Overloaded{[&](const Kernel& kernel) { return describe_kernel(kernel, gpu); },
                               [&](const LibraryFft& fft) {
                                 return (gpu ? "cuFFT: " : "axis by axis: ") +
                                        transform_name(fft.kind, lengths_of(fft));
                               },
                               [&](const FusedStep& fused) {
                                 return (gpu ? "generated kernel: " : "tiled loop: ") + std::string(fused.op->title());
                               },
                               [&](const OperationStep& call) {
                                 return std::string(call.op->title()) +
                                        (runs_on_host(plan, step) ? ", on the CPU: too few rows for a GPU" : "");
                               },
                               [](const LoopStep& loop) { return describe_loop(loop); },
                               [&](const CustomStep& custom) -> std::string {
                                 const bool on_gpu = gpu && custom.custom.code->table.cuda != nullptr;
                                 return on_gpu ? "the plugin's CUDA function" : "the plugin's host function";
                               }},
                    step.work) +
         tiles;
}

}  // namespace wavefuse::core
