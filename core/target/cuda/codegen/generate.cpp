#include "target/cuda/codegen/generate.hpp"

#include <map>
#include <set>
#include <sstream>
#include <string_view>

#include "target/cuda/codegen/kernel/emit.hpp"
#include "target/cuda/codegen/step_code.hpp"

namespace wavefuse::core {
namespace {

void append_with_headers(std::string_view source, std::set<std::string>& included, std::string& text) {
  static const std::map<std::string, std::string_view> headers{
#include "device_headers.inc"
  };
  constexpr std::string_view directive = "#include \"";
  std::istringstream lines{std::string(source)};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(directive)) {
      const std::string name = line.substr(directive.size(), line.size() - directive.size() - 1);
      if (included.insert(name).second) append_with_headers(headers.at(name), included, text);
    } else if (line != "#pragma once") {
      text += line + "\n";
    }
  }
}

}  // namespace

Launch set_scratch_bits(std::int64_t bytes) {
  constexpr int threads = 256;
  constexpr auto source = R"(#include "complex.cuh"

extern "C" __global__ void set_bits(i64* words, i64 count) {
  await_earlier_kernels();
  if (const i64 i = i64(blockIdx.x) * blockDim.x + threadIdx.x; i < count) words[i] = -1;
}
)";
  return {source,  "set_bits", ceil_div(bytes / 8, threads),
          threads, 0,          {argument::Scratch{0}, whole_number(bytes / 8)}};
}

std::optional<GeneratedStep> generate(const Plan& plan, const Step& step, const GenerateOptions& options) {
  if (const auto* kernel = std::get_if<Kernel>(&step.work)) return GeneratedStep{{emit_kernel(plan, *kernel, options)}};
  if (runs_on_host(plan, step)) return std::nullopt;
  if (const auto* call = std::get_if<OperationStep>(&step.work))
    return step_code_for(call->op)->on_buffers(plan, *call);
  if (const auto* fused = std::get_if<FusedStep>(&step.work)) return step_code_for(fused->op)->fused(plan, *fused);
  return std::nullopt;
}

std::vector<Tuning> tuning_candidates(const Plan& plan, const Step& step) {
  std::vector<Tuning> candidates{{}};
  const auto* kernel = std::get_if<Kernel>(&step.work);
  if (kernel == nullptr || !has_transform(*kernel)) return candidates;
  const Block usual = shape_block(plan, *kernel, {});
  std::set<std::string> sources{emit_kernel(plan, *kernel, {}).source};
  for (const int radix : {8, 16, 32}) {
    for (const int rows : {usual.rows / 4, usual.rows / 2, usual.rows, usual.rows * 2}) {
      if (rows == 0) continue;
      const int blocks = shape_block(plan, *kernel, {radix, rows}).resident;
      for (const int resident : {blocks, blocks * 4 / 3}) {
        const Tuning tuning{radix, rows, resident};
        if (sources.insert(emit_kernel(plan, *kernel, {true, tuning}).source).second) candidates.push_back(tuning);
      }
    }
  }
  return candidates;
}

std::string with_headers(const std::string& source) {
  std::set<std::string> included;
  std::string text;
  append_with_headers(source, included, text);
  return text;
}

std::string kernel_text(const Plan& plan, const Step& step) {
  std::set<std::string> seen;
  std::string source;
  for (const Launch& launch : generate(plan, step).value_or(GeneratedStep{}).launches) {
    if (seen.insert(launch.source).second) source += launch.source;
  }
  return with_headers(source);
}

}  // namespace wavefuse::core
