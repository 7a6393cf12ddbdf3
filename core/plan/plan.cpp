#include "plan/plan.hpp"

#include <algorithm>

namespace wavefuse::core {
namespace {

std::vector<BufferId> buffers_of(const std::vector<Operand>& operands) {
  std::vector<BufferId> buffers;
  buffers.reserve(operands.size());
  for (const Operand& operand : operands) buffers.push_back(operand.buffer);
  return buffers;
}

std::vector<BufferId> buffers_loaded(const Kernel& kernel) {
  std::vector<BufferId> buffers;
  for_each_program(kernel, [&](const Program& program) {
    for (const Instruction& instruction : program) {
      const auto* load = instruction.as<code::Load>();
      if (load != nullptr && std::count(buffers.begin(), buffers.end(), load->buffer) == 0)
        buffers.push_back(load->buffer);
    }
  });
  return buffers;
}

std::string transform_name(FftKind kind, const Sizes& lengths) {
  std::string text = kind == FftKind::real_forward || kind == FftKind::real_inverse ? "real " : "";
  text += kind == FftKind::forward || kind == FftKind::real_forward ? "forward" : "inverse";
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
  return (gpu ? "generated kernel" : "tiled loop") + text;
}

}  // namespace

Sizes lengths_of(const LibraryFft& fft) {
  const Sizes& sizes = fft.kind == FftKind::real_inverse ? fft.output.sizes : fft.input.sizes;
  Sizes lengths;
  for (const int axis : fft.axes) lengths.push_back(sizes[axis]);
  return lengths;
}

std::vector<BufferId> buffers_read(const Step& step) {
  return std::visit(
      Overloaded{[](const Kernel& kernel) { return buffers_loaded(kernel); },
                 [](const ScatterStep& scatter) {
                   return buffers_of({scatter.values, scatter.bins});
                 },
                 [](const CustomStep& custom) { return buffers_of(custom.inputs); },
                 [](const ScanStep& scan) {
                   return scan.state ? std::vector{scan.input.buffer, *scan.state} : std::vector{scan.input.buffer};
                 },
                 [](const auto& work) { return buffers_of({work.input}); }},
      step.work);
}

std::vector<BufferId> buffers_written(const Step& step) {
  return std::visit(Overloaded{[](const Kernel& kernel) { return std::vector{kernel.sink.buffer}; },
                               [](const CustomStep& custom) { return buffers_of(custom.outputs); },
                               [](const auto& work) { return buffers_of({work.output}); }},
                    step.work);
}

std::int64_t Tiles::row_bytes(const Buffer& buffer) const {
  if (buffer.place == Buffer::Place::input) return input_row_bytes[buffer.slot];
  return buffer.place == Buffer::Place::output ? output_row_bytes[buffer.slot] : 0;
}

std::int64_t peak_bytes(const Plan& plan) {
  std::int64_t bytes = plan.arena_bytes * (plan.tiles ? Tiles::lanes : 1);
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
    } else if (buffer.place != Buffer::Place::arena) {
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

std::string describe(const Plan& plan, const Step& step) {
  const bool gpu = plan.limits.gpu;
  const std::string tiles =
      plan.tiles && std::any_of(plan.steps.begin(), plan.steps.end(), [&](const Step& each) { return &each == &step; })
          ? ", on each of " + std::to_string(plan.tiles->count()) + " tiles that fit the L2 cache"
          : "";
  return std::visit(Overloaded{[&](const Kernel& kernel) { return describe_kernel(kernel, gpu); },
                               [&](const LibraryFft& fft) {
                                 return (gpu ? "cuFFT: " : "axis by axis: ") +
                                        transform_name(fft.kind, lengths_of(fft));
                               },
                               [](const ScanStep&) -> std::string { return "scan"; },
                               [](const ScatterStep&) -> std::string { return "binned sum"; },
                               [&](const CustomStep& custom) -> std::string {
                                 const bool on_gpu = gpu && custom.custom.code->table.cuda != nullptr;
                                 return on_gpu ? "the plugin's CUDA function" : "the plugin's host function";
                               }},
                    step.work) +
         tiles;
}

}  // namespace wavefuse::core
