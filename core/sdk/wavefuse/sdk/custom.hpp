// Stages with a host function or a CUDA kernel of their own. They do not fuse, so prefer the primitives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "wavefuse/sdk/array.hpp"
#include "wavefuse/sdk/span.hpp"

struct CUstream_st;

namespace wavefuse::sdk {

// One run of a kernel, on dense arrays in C order. Asking for the wrong element type fails.
template <template <class> class Span>
class KernelCall {
 public:
  explicit KernelCall(const wf_custom_call& call) : call_(call) {}

  DType dtype(int input = 0) const { return DType{in(input).dtype}; }
  // The shapes in this call, which may be one chunk of the whole.
  Sizes shape(int input = 0) const { return shape_of(in(input)); }
  Sizes output_shape(int output = 0) const { return shape_of(out(output)); }
  // The position in the whole array of this call's first element along an axis.
  std::int64_t offset(int axis) const {
    return (axis < 0 ? axis + in(0).rank : axis) == call_.split_axis ? call_.split_offset : 0;
  }

  template <class T>
  Span<const T> input(int position = 0) const {
    return span<const T>(in(position));
  }
  template <class T>
  Span<T> output(int position = 0) const {
    return span<T>(out(position));
  }
  template <class T = std::byte>
  Span<T> scratch() const {
    return {static_cast<T*>(call_.scratch), static_cast<std::int64_t>(call_.scratch_bytes / sizeof(T))};
  }

  // With CustomOptions::state: the state at this call's first index, and where to leave all of it for the next.
  template <class T>
  Span<const T> state_before() const {
    return {static_cast<const T*>(call_.state_before), state_count(sizeof(T))};
  }
  template <class T>
  Span<T> state_after() const {
    return {static_cast<T*>(call_.state_after), state_count(sizeof(T))};
  }

 protected:
  const wf_custom_call& call_;

 private:
  std::int64_t state_count(std::size_t size) const {
    if (call_.size < sizeof call_ || call_.state_bytes == 0)
      fail("the kernel has no state", "set CustomOptions::state");
    return static_cast<std::int64_t>(call_.state_bytes / size);
  }
  static const wf_buffer& pick(const wf_buffer* buffers, int count, int position) {
    if (position < 0 || position >= count) fail(text("the kernel has no buffer ", position));
    return buffers[position];
  }
  const wf_buffer& in(int position) const { return pick(call_.inputs, call_.input_count, position); }
  const wf_buffer& out(int position) const { return pick(call_.outputs, call_.output_count, position); }
  static Sizes shape_of(const wf_buffer& buffer) { return Sizes(buffer.shape, buffer.shape + buffer.rank); }

  template <class T>
  static Span<T> span(const wf_buffer& buffer) {
    constexpr DType wanted = dtype_of<std::remove_const_t<T>>();
    if (DType{buffer.dtype} != wanted) {
      fail(text("the kernel asked for ", name_of(wanted), ", but the buffer holds ", name_of(DType{buffer.dtype})));
    }
    std::int64_t size = 1;
    for (int axis = 0; axis < buffer.rank; ++axis) size *= buffer.shape[axis];
    return {static_cast<T*>(buffer.data), size};
  }
};

using HostCall = KernelCall<HostSpan>;

class DeviceCall : public KernelCall<DeviceSpan> {
 public:
  using KernelCall::KernelCall;
  // The cudaStream_t to queue the work on. Do not wait for it.
  CUstream_st* stream() const { return static_cast<CUstream_st*>(call_.stream); }
};

struct Output {
  DType dtype;
  Shape shape;
};

// An axis, shared by all inputs and outputs, that may be cut into chunks. Output n reads inputs n - before to
// n + after. A kernel treats a chunk's ends as the array's ends: the host discards the results near a cut.
struct Split {
  int axis;
  std::int64_t before = 0;
  std::int64_t after = 0;
};

struct CustomOptions {
  std::vector<Split> splits = {};
  std::uint64_t scratch_bytes = 0;
  std::uint64_t scratch_bytes_per_element = 0;  // of the first input
  bool capturable = false;                      // `cuda` only queues work, so a CUDA graph may record and replay it
  // Bytes that start as zeros, and pass from chunk to chunk along an axis that all inputs and outputs share. No other
  // axis is then cut.
  struct State {
    int axis = -1;
    std::uint64_t bytes = 0;
  } state = {};
};

namespace detail {

template <class Kernel>
concept RunsOnHost = requires(const Kernel& kernel, const HostCall& call) {
  kernel.host(call);
};
template <class Kernel>
concept RunsOnDevice = requires(const Kernel& kernel, const DeviceCall& call) {
  kernel.cuda(call);
};

template <class Kernel>
void set_functions(wf_custom& table, Kernel kernel) {
  static_assert(RunsOnHost<Kernel> || RunsOnDevice<Kernel>,
                "a kernel needs host(const HostCall&) const, or cuda(const DeviceCall&) const");
  table.state = new Kernel(std::move(kernel));
  table.release = [](void* state) { delete static_cast<Kernel*>(state); };
  if constexpr (RunsOnHost<Kernel>) {
    table.host = [](void* state, const wf_custom_call* call) {
      return guarded(call->reporter, [&] { static_cast<const Kernel*>(state)->host(HostCall(*call)); });
    };
  }
  if constexpr (RunsOnDevice<Kernel>) {
    table.cuda = [](void* state, const wf_custom_call* call) {
      return guarded(call->reporter, [&] { static_cast<const Kernel*>(state)->cuda(DeviceCall(*call)); });
    };
  }
}

inline wf_custom custom_table(const std::vector<Array>& inputs, const CustomOptions& options) {
  wf_custom table{};
  table.size = sizeof table;
  table.capturable = options.capturable ? 1 : 0;
  table.scratch_bytes = options.scratch_bytes;
  table.scratch_bytes_per_element = options.scratch_bytes_per_element;
  table.state_bytes = options.state.bytes;
  table.state_axis = options.state.axis;
  for (const Split& split : options.splits) {
    const int axis = inputs.at(0).resolve(split.axis);
    table.splittable_axes |= std::uint64_t{1} << axis;
    table.overlap_before[axis] = split.before;
    table.overlap_after[axis] = split.after;
  }
  return table;
}

inline wf_array_info output_info(const Output& output) {
  if (output.shape.size() > WF_MAX_RANK) fail(text("an array has at most ", WF_MAX_RANK, " axes"));
  wf_array_info info{};
  info.size = sizeof info;
  info.dtype = wf_dtype(output.dtype);
  for (const Extent& length : output.shape) info.shape[info.rank++] = length.handle();
  return info;
}

}  // namespace detail

// Runs `kernel`, which has `void host(const HostCall&) const`, `void cuda(const DeviceCall&) const`, or both. They may
// run on any thread, after the stage is gone, so the kernel holds copies of what it needs and no Array.
template <class Kernel>
std::vector<Array> custom(Kernel kernel, const std::vector<Array>& inputs, const std::vector<Output>& outputs,
                          const CustomOptions& options = {}) {
  std::vector<wf_array_info> infos(outputs.size());
  std::vector<const wf_array_info*> pointers(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) pointers[i] = &(infos[i] = detail::output_info(outputs[i]));
  const std::vector<wf_array> arguments = detail::handles(inputs);
  std::vector<wf_array> ids(outputs.size());
  const wf_builder& builder = detail::builder();
  wf_custom table = detail::custom_table(inputs, options);
  detail::set_functions(table, std::move(kernel));
  detail::check(builder.custom(builder.reporter.context, &table, arguments.data(), detail::count(arguments),
                               pointers.data(), detail::count(pointers), ids.data()));
  return detail::arrays(ids);
}

// The same for one input, and one output of its shape.
template <class Kernel>
Array custom(Kernel kernel, Array x, DType dtype, const CustomOptions& options = {}) {
  return custom(std::move(kernel), std::vector{x}, std::vector{Output{dtype, x.shape()}}, options).front();
}

}  // namespace wavefuse::sdk
