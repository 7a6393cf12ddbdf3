// Stages that break the ABI's rules, as only code without the SDK can.
#include <array>
#include <stdexcept>

#include "wavefuse/abi.h"

namespace {

template <wf_status (*work)(const wf_builder&, const wf_array* input, wf_array* result)>
wf_stage stage(const char* name) {
  const auto build = [](const wf_builder* builder, const wf_array* inputs, int32_t, const wf_value*, wf_array* result) {
    return work(*builder, inputs, result);
  };
  return {sizeof(wf_stage), 0, name, nullptr, nullptr, 1, 1, build};
}

wf_status throws(const wf_builder&, const wf_array*, wf_array*) { throw std::runtime_error("out of cheese"); }
wf_status silent(const wf_builder&, const wf_array*, wf_array*) { return WF_FAILED; }
wf_status no_result(const wf_builder&, const wf_array*, wf_array*) { return WF_OK; }
wf_status bad_handle(const wf_builder& builder, const wf_array*, wf_array* result) {
  return builder.cast(builder.reporter.context, 12345, WF_FLOAT32, result);
}
wf_status bad_dtype(const wf_builder& builder, const wf_array* input, wf_array* result) {
  return builder.cast(builder.reporter.context, *input, 77, result);
}
wf_status endless(const wf_builder& builder, const wf_array* input, wf_array* result) {
  return builder.call(builder.reporter.context, "endless", input, 1, nullptr, 0, result);
}

}  // namespace

const wf_plugin* wavefuse_plugin() {
  static const std::array stages{stage<throws>("throws"),       stage<silent>("silent"),
                                 stage<no_result>("no_result"), stage<bad_handle>("bad_handle"),
                                 stage<bad_dtype>("bad_dtype"), stage<endless>("endless")};
  static std::array<const wf_stage*, stages.size()> pointers;
  for (std::size_t i = 0; i < stages.size(); ++i) pointers.at(i) = &stages.at(i);
  static const wf_plugin plugin{sizeof plugin, WF_ABI_VERSION, pointers.data(), nullptr, pointers.size(), 0};
  return &plugin;
}
