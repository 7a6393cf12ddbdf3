#include "exec/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "exec/devices.hpp"
#include "exec/event_program.hpp"
#include "ir/ops/custom.hpp"
#include "ir/ops/in_order.hpp"

namespace wavefuse::core {
namespace {

constexpr double single_tolerance = 1e-4;
constexpr double double_tolerance = 1e-10;

bool is_single(const Node& node) { return !is_integer(node.dtype) && !is_double(node.dtype); }

// For each node: whether the test holds for it or for anything that it is made from.
std::vector<bool> inherited(const Graph& graph, bool (*test)(const Node&)) {
  std::vector<bool> holds;
  for (const Node& node : graph.nodes) {
    holds.push_back(test(node) || std::any_of(node.args.begin(), node.args.end(), [&](NodeId x) { return holds[x]; }));
  }
  return holds;
}

bool rounds_to_single(const Node& node) {
  const Role role = node.role();
  const bool only_moves = role == Role::memory || role == Role::generator || role == Role::view || role == Role::join;
  return is_single(node) && !only_moves;
}

const op::Custom* custom_in(const Node& node) {
  const auto* ordered = node.as<op::InOrder>();
  return ordered != nullptr ? ordered->calls.data() : node.as<op::Custom>();
}

bool lacks_host_code(const Node& node) {
  const op::Custom* custom = custom_in(node);
  return custom != nullptr && custom->code->table.host == nullptr;
}

std::vector<std::string> unverified_stages(const Graph& wide) {
  std::vector<std::string> notes;
  for (const Node& node : wide.nodes) {
    if (custom_in(node) == nullptr) continue;
    const auto gives_single = [](const auto& result) { return !is_integer(result.first) && !is_double(result.first); };
    const bool single = is_single(node) || std::ranges::any_of(node.results, gives_single) ||
                        std::any_of(node.args.begin(), node.args.end(), [&](NodeId x) { return is_single(wide[x]); });
    if (!single && !lacks_host_code(node)) continue;
    const std::string note = fmt::format("'{}' has no {} code", wide.stages[node.stage].name,
                                         lacks_host_code(node) ? "host" : "double-precision");
    if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(note);
  }
  return notes;
}

// A value that is not finite must be matched by another that is not. Long double keeps the squares in range.
double relative_error(DType dtype, ConstHostSpan result, DType reference_dtype, ConstHostSpan reference) {
  const std::size_t count = result.size() / size_of(dtype);
  if (count != reference.size() / size_of(reference_dtype)) return HUGE_VAL;
  const auto finite = [](std::complex<double> x) { return std::isfinite(x.real()) && std::isfinite(x.imag()); };
  long double difference = 0;
  long double size = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::complex<double> got = number_at(dtype, result, i).value;
    const std::complex<double> wanted = number_at(reference_dtype, reference, i).value;
    if (finite(got) != finite(wanted)) return HUGE_VAL;
    if (!finite(got)) continue;
    difference += std::norm(std::complex<long double>(got) - std::complex<long double>(wanted));
    size += std::norm(std::complex<long double>(wanted));
  }
  return static_cast<double>(std::sqrt(size > 0 ? difference / size : difference));
}

}  // namespace

bool Verification::passed() const {
  return std::all_of(outputs.begin(), outputs.end(), [](const Output& output) { return output.passed(); });
}

Verification verify(const Job& job, const Graph& graph, const std::vector<ConstHostSpan>& results,
                    std::optional<double> tolerance, int threads) {
  Verification verification;
  const std::vector<bool> single = inherited(graph, rounds_to_single);
  for (const OutputEntry& entry : job.recipe().config.outputs) {
    const NodeId output = graph.outputs[verification.outputs.size()];
    const double usual = single[output] || is_single(graph[output]) ? single_tolerance : double_tolerance;
    verification.outputs.push_back({entry.name, std::nullopt, tolerance.value_or(usual)});
  }
  Graph wide;
  try {
    wide = job.describe({.widen = true}).graph;
  } catch (const Error& error) {
    verification.unverified.push_back(fmt::format("there is no double-precision reference: {}", error.what()));
    return verification;
  }
  verification.unverified = unverified_stages(wide);

  const std::vector<bool> impossible = inherited(wide, lacks_host_code);
  const std::vector<NodeId> all = wide.outputs;
  std::erase_if(wide.outputs, [&](NodeId output) { return impossible[output]; });
  const auto cpu = open_device({DeviceChoice::Kind::cpu}, threads);
  Residency residency(*cpu);
  for (const InputSource& source : job.sources()) residency.add_input(source.stored->span());
  const auto references = EventProgram(wide, *cpu, {.fuse = false}).run(residency.bindings().inputs, {});

  auto reference = references.begin();
  for (std::size_t slot = 0; slot < verification.outputs.size(); ++slot) {
    if (impossible[all[slot]]) continue;
    HostBuffer copy;
    const ConstHostSpan wanted = on_host(*cpu, (reference++)->memory->span(), {}, copy);
    verification.outputs[slot].error =
        relative_error(graph[graph.outputs[slot]].dtype, results[slot], wide[all[slot]].dtype, wanted);
  }
  return verification;
}

}  // namespace wavefuse::core
