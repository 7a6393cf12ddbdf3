#include "frontend/registry/tables/crossing.hpp"

namespace wavefuse::core::crossing {
namespace {

void fail(wf_context* context, const char* message, const char* hint, const char* parameter) {
  StageCall& call = call_of(context);
  const Yaml* source = parameter != nullptr ? call.arguments.source_of(parameter) : nullptr;
  call.failure =
      std::make_exception_ptr(Error(Fault::input, message != nullptr ? message : "it failed",
                                    hint != nullptr ? hint : "", source != nullptr ? source->location() : Location()));
}

void warn(wf_context* context, const char* message) {
  if (message != nullptr) call_of(context).context.warn(message);
}

}  // namespace

std::vector<int> integers(const StageCall& call, const std::int32_t* items, std::int32_t count) {
  const auto given = list(call, items, count);
  return {given.begin(), given.end()};
}

std::vector<NodeId> nodes(const StageCall& call, const wf_array* handles, std::int32_t count) {
  std::vector<NodeId> result = integers(call, handles, count);
  for (const NodeId handle : result) call.node(handle);
  return result;
}

DType dtype_of(const StageCall& call, wf_dtype dtype) { return option<DType>(call, dtype, WF_COMPLEX128, "a dtype"); }

Extent extent_of(const StageCall& call, wf_extent extent) {
  if (extent.symbol == 0) return extent.value;
  const auto& symbols = call.context.symbols;
  if (extent.symbol < 0 || extent.symbol > std::ssize(symbols)) call.invalid("a length's symbol is made up");
  return symbols[extent.symbol - 1];
}

wf_extent handle_of(StageCall& call, const Extent& extent) {
  if (extent.known()) return {extent.value(), 0};
  auto& symbols = call.context.symbols;
  auto found = std::find(symbols.begin(), symbols.end(), extent);
  if (found == symbols.end()) found = symbols.insert(found, extent);
  return {0, found - symbols.begin() + 1};
}

Shape shape_from(const StageCall& call, const wf_extent* extents, std::int32_t rank) {
  if (rank > WF_MAX_RANK) reject(fmt::format("an array may have {} axes, not {}", WF_MAX_RANK, rank));
  Shape shape;
  for (const wf_extent& extent : list(call, extents, rank)) shape.push_back(extent_of(call, extent));
  return shape;
}

wf_reporter reporter_for(StageCall& call) { return {reinterpret_cast<wf_context*>(&call), fail, warn}; }

}  // namespace wavefuse::core::crossing
