#include <cstdio>

#include "plan/plan.hpp"

namespace wavefuse::core {
namespace {

struct Failure {
  std::string message = "it gave no reason";
  std::string hint;
};

wf_reporter reporter_for(Failure& failure) {
  const auto fail = [](wf_context* context, const char* message, const char* hint, const char*) {
    auto& into = *reinterpret_cast<Failure*>(context);
    if (message != nullptr) into.message = message;
    if (hint != nullptr) into.hint = hint;
  };
  const auto warn = [](wf_context*, const char* message) { std::fprintf(stderr, "warning: %s\n", message); };
  return {reinterpret_cast<wf_context*>(&failure), fail, warn};
}

}  // namespace

void call_custom(const Plan& plan, const Step& step, bool on_gpu, const std::function<void*(BufferId)>& address,
                 void* stream) {
  const auto& work = std::get<CustomStep>(step.work);
  const wf_custom& table = work.custom.code->table;
  const Location location = location_of(plan, step);
  const auto function = on_gpu ? table.cuda : table.host;
  if (function == nullptr) {
    throw Error(Fault::input, "'" + stage_names(plan, step) + "' has only CUDA code, and cannot run on the CPU",
                "run it with --device cuda, or give the stage a host function", location);
  }

  const auto buffers = [&](const std::vector<Operand>& operands) {
    std::vector<wf_buffer> result;
    result.reserve(operands.size());
    for (const Operand& operand : operands) {
      result.push_back({address(operand.buffer), operand.sizes.data(),
                        static_cast<wf_dtype>(plan.buffers[operand.buffer].dtype),
                        static_cast<std::int32_t>(operand.sizes.size())});
    }
    return result;
  };
  const std::vector<wf_buffer> inputs = buffers(work.inputs);
  const std::vector<wf_buffer> outputs = buffers(work.outputs);
  const int states = table.state_bytes > 0 ? 1 : 0;
  Failure failure;
  const wf_custom_call call{sizeof call,
                            static_cast<std::int32_t>(inputs.size()) - states,
                            static_cast<std::int32_t>(outputs.size()) - states,
                            work.custom.split_axis,
                            work.custom.split_offset ? *work.custom.split_offset : 0,
                            inputs.data(),
                            outputs.data(),
                            address(work.scratch.buffer),
                            static_cast<std::uint64_t>(element_count(work.scratch.sizes)),
                            stream,
                            reporter_for(failure),
                            states > 0 ? inputs.back().data : nullptr,
                            states > 0 ? outputs.back().data : nullptr,
                            table.state_bytes};
  if (function(table.state, &call) != WF_OK) {
    throw Error(Fault::running, "'" + stage_names(plan, step) + "' failed: " + failure.message, failure.hint, location);
  }
}

}  // namespace wavefuse::core
