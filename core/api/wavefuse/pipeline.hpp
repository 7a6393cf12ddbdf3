// Runs pipelines from C++. Link wavefuse::wavefuse.
//
//   const wavefuse::Pipeline pipeline("roundtrip.yaml");
//   const wavefuse::Plan plan = pipeline.plan({{"signal", {wavefuse::DType::float32, {48, 80}}}});
//   plan.run_on_host({signal.data()}, {result.data()});
//
// Both classes are cheap handles that may be copied, and used from several threads.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

namespace wavefuse {

enum class DType : std::uint8_t {
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  float32,
  float64,
  complex64,
  complex128,
  // Only arrays have these. The first two are computed in float32, and the last, which only inputs have, in float64.
  float16,
  bfloat16,
  uint64
};

std::size_t size_of(DType dtype);
std::string_view name_of(DType dtype);
std::string_view version();

// what() is the whole message, as the command would print it.
class Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t { running = 1, input = 2 };  // input: a wrong config, file or argument

  Error(Kind kind, const std::string& message);
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

struct ArrayType {
  DType dtype = DType::float32;
  std::vector<std::int64_t> shape = {};
  std::vector<std::int64_t> strides = {};  // in elements, and may be zero or negative; empty for dense C order
};

// The coordinate of index i is origin + step * i, less `period` if wrap > 0 and i >= wrap.
struct AxisInfo {
  double step = 1;
  double origin = 0;
  std::string unit;
  bool frequency = false;
  std::int64_t wrap = 0;
  double period = 0;
};

// An input or an output, as its buffer holds it. An input with a `format` is described as it is stored.
struct Port {
  std::string name;
  ArrayType type;
  std::size_t bytes = 0;       // if it were dense
  std::vector<AxisInfo> axes;  // of an output
};

// A device's own address. It is a type of its own so that host memory is never passed by mistake.
struct DevicePointer {
  DevicePointer() = default;
  explicit DevicePointer(const void* address) : address(address) {}
  const void* address = nullptr;
};

struct Options {
  std::map<std::string, std::string> params = {};  // as --set takes them
  std::string device = "auto";                     // "auto", "cpu", "cuda" or "cuda:N"
  std::vector<std::string> plugins = {};           // libraries or folders
  int threads = 0;                                 // for the CPU; 0 means all
  bool no_fuse = false;
  bool tune = false;
  bool measure = false;                               // let FFTW measure, as `bench` does; `tune` implies it
  std::function<void(const std::string&)> warn = {};  // the default prints to standard error
};

// A pipeline compiled for one device and one set of input types.
//
// A run takes one pointer for each input and output, in the config's order. Each is aligned to its dtype, and points
// at element [0, 0, ...]. A null input stands for the config's own source, unless that input's type was given. Inputs
// are never written. Outputs are dense, and overlap nothing. Runs of one plan happen one after another.
class Plan {
 public:
  const std::vector<Port>& inputs() const;
  const std::vector<Port>& outputs() const;
  // "cpu" or "cuda:N".
  const std::string& device() const;
  // Kernels and library calls in one run.
  int kernel_count() const;
  // Device memory for one run, with its inputs and outputs.
  std::int64_t peak_bytes() const;

  // Returns when the results are there. The CPU uses the buffers in place, and a GPU copies them.
  void run_on_host(const std::vector<const void*>& inputs, const std::vector<void*>& outputs) const;
  // Queues the run on a cudaStream_t, and copies nothing. The CPU takes host addresses, and finishes before returning.
  void run_on_device(const std::vector<DevicePointer>& inputs, const std::vector<DevicePointer>& outputs,
                     void* stream = nullptr) const;

  // An output in memory of its own, which lasts as long as a copy of `data` does.
  struct Result {
    ArrayType type;
    std::shared_ptr<const void> data;
  };
  // These allocate the outputs, and return when they are there. Only they can run a plan that finds events, in whose
  // outputs a length that depends on the data is -1.
  std::vector<Result> collect_on_host(const std::vector<const void*>& inputs) const;
  std::vector<Result> collect_on_device(const std::vector<DevicePointer>& inputs, void* stream = nullptr) const;
  bool finds_events() const;

  // For callers that have no CUDA runtime of their own. The memory is freed with the last copy of the result.
  std::shared_ptr<const DevicePointer> allocate(std::size_t bytes) const;
  void synchronize(void* stream = nullptr) const;

  struct State;

 private:
  friend class Pipeline;
  explicit Plan(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

class Stream;

// A config with its plugins loaded. It never writes an output's `file`.
class Pipeline {
 public:
  explicit Pipeline(const std::string& config_path, const Options& options = {});
  // Paths in the text are relative to the working folder.
  static Pipeline from_text(std::string_view yaml, const Options& options = {});

  std::vector<std::string> input_names() const;
  std::vector<std::string> output_names() const;
  // The same config and plugins on another device.
  Pipeline on(const std::string& device) const;
  // The same with some parameters changed.
  Pipeline with_params(const std::map<std::string, std::string>& params) const;

  // `inputs` gives the types of the arrays that will replace the config's own sources. The 16 plans that were asked
  // for last are kept, so asking again is cheap.
  Plan plan(const std::map<std::string, ArrayType>& inputs = {}) const;
  // These compile nothing. They give that plan's outputs, and the JSON of the command `explain`.
  std::vector<Port> outputs(const std::map<std::string, ArrayType>& inputs = {}) const;
  std::string explain(const std::map<std::string, ArrayType>& inputs = {}) const;
  // The backward pass of that plan. It takes the same inputs, and then the gradient of each output that `gradients`
  // names, in that map's order, as NAME.grad. It gives the gradient of each input that is `wanted`, in that order.
  // That of a complex value is dL/d(real) + i dL/d(imag).
  Plan plan_gradients(const std::map<std::string, ArrayType>& inputs, const std::map<std::string, ArrayType>& gradients,
                      const std::vector<std::string>& wanted) const;
  // Starts a run whose `inputs` come in blocks, which wavefuse/stream.hpp describes. Each type is that of any one
  // block.
  Stream stream(const std::map<std::string, ArrayType>& inputs) const;

  struct State;

 private:
  explicit Pipeline(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

}  // namespace wavefuse

#pragma GCC visibility pop
