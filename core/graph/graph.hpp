// The graph of primitives that stages build and passes rewrite.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "graph/axis.hpp"
#include "graph/dtype.hpp"
#include "graph/error.hpp"
#include "graph/extent.hpp"
#include "wavefuse/abi/custom.h"

namespace wavefuse::core {

using NodeId = int;
using StageId = int;  // into Graph::stages, or -1
using Axes = std::vector<int>;

// What back ends compute. The builder writes every other elementwise operation in terms of these.
// Arguments are floating and share the result's precision, except for `cast` and `random`.
enum class ScalarOp : std::uint8_t {
  cast,  // any dtype to any other, except complex to real. To integers: half to even, saturating, NaN gives 0

  negate,  // real or complex
  add,     // both real or both complex
  subtract,
  multiply,  // the same, or complex times real in that order
  divide,    // real or complex, by real
  where,     // a real condition, then two values of the result's dtype

  conj,  // of complex
  real,
  imag,
  abs2,
  complex,  // of two reals

  abs,  // the rest take reals
  sqrt,
  exp,
  log,
  log10,
  sin,
  cos,
  floor,
  round,  // half to even
  power,
  modulo,  // Python's
  atan2,
  hypot,
  min,  // these two pass NaN on
  max,
  less,  // comparisons give 0 or 1
  less_equal,
  equal,
  not_equal,
  random  // of a float64 counter and seed: see random_unit in graph/random.hpp
};

enum class FftKind : std::uint8_t { forward, inverse, real_forward, real_inverse };
enum class ReduceOp : std::uint8_t { sum, min, max };  // min and max pass NaN on

// A plugin's own code. `library` keeps it loaded.
struct CustomCode {
  CustomCode(const wf_custom& table, std::shared_ptr<const void> library) : table(table), library(std::move(library)) {}
  CustomCode(const CustomCode&) = delete;
  CustomCode& operator=(const CustomCode&) = delete;
  ~CustomCode() {
    if (table.release != nullptr) table.release(table.state);
  }

  wf_custom table;
  std::shared_ptr<const void> library;
};

// Lengths that follow from a node's own shape and its arguments' are not repeated here.
namespace op {

struct Input {
  int slot;
  Sizes strides;  // in elements, and may be zero or negative; empty for dense C order
};
struct Constant {
  std::shared_ptr<const std::vector<std::byte>> data;
};
struct Scalar {
  std::complex<double> value;
};
struct Length {  // an open length as a scalar
  Extent value;
};
struct Iota {  // start + i, as float64
  Extent start;
};
struct Twiddle {  // exp(-2 pi i * row * column / n)
  std::int64_t n;
};
struct Map {  // arguments broadcast
  ScalarOp op;
};

struct Reshape {};
struct Broadcast {};
struct Transpose {
  Axes order;
};
struct Slice {
  int axis;
  Extent start;
  std::int64_t step;
};
struct Pad {
  int axis;
  Extent before;
};
struct Roll {
  int axis;
  std::int64_t shift;
};
struct Frame {
  int axis;
  std::int64_t hop;
};
struct Concat {
  int axis;
};
struct Gather {  // arguments: table, indices
  int axis;
};

struct Fft {  // a real transform's real axis is the last listed
  FftKind kind;
  Axes axes;
  bool library = false;  // set by passes: cuFFT or FFTW does it, not a kernel of ours
};
struct Reduce {  // keeps the reduced axes
  ReduceOp op;
  Axes axes;
  bool part_of_argmax = false;  // its max, or the min of places that follows
};
// In a chunk of a stream, a second argument holds the state to start from: see ScanStep.
struct Scan {
  int axis;
  std::vector<std::array<double, 5>> sections;  // b0 b1 b2 a1 a2
  std::int64_t checkpoint = 0;
};
struct Scatter {};  // arguments: values and real bin numbers, of one shape
struct Convolve {   // arguments: signal and taps, of one rank
  Axes axes;
  std::int64_t up;
  std::int64_t down;
};
struct Custom {  // one node for each output; they share `code` and their arguments
  std::shared_ptr<const CustomCode> code;
  int output;
  std::vector<std::pair<DType, Shape>> outputs;
  int split_axis = -1;
  std::shared_ptr<const std::int64_t> split_offset;  // changes between runs, so a CUDA graph must not record the call
};

struct Materialize {  // added by passes: the argument, written to memory
  std::string reason;
  std::int64_t pitch = 0;  // elements from one row to the next, if not dense
};

}  // namespace op

using Operation =
    std::variant<op::Input, op::Constant, op::Scalar, op::Length, op::Iota, op::Twiddle, op::Map, op::Reshape,
                 op::Broadcast, op::Transpose, op::Slice, op::Pad, op::Roll, op::Frame, op::Concat, op::Gather, op::Fft,
                 op::Reduce, op::Scan, op::Scatter, op::Convolve, op::Custom, op::Materialize>;

struct Node {
  Operation op;
  std::vector<NodeId> args;  // always earlier nodes
  DType dtype = DType::float32;
  Shape shape;
  std::vector<Axis> axes;
  StageId stage = -1;
  bool weak = false;  // see wf_array_info
  int quantity = WF_QUANTITY_UNKNOWN;
  std::int64_t inverse_points = 0;

  int rank() const { return static_cast<int>(shape.size()); }
  template <class Op>
  const Op* as() const {
    return std::get_if<Op>(&op);
  }
};

// Only for messages: no pass or back end acts on a stage's name.
struct StageLabel {
  std::string name;
  Location location;
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<NodeId> inputs;   // by slot
  std::vector<NodeId> outputs;  // by slot; a node may appear twice, or be an input
  std::vector<StageLabel> stages;

  const Node& operator[](NodeId id) const { return nodes[id]; }
};

// As in "complex64[2, 4096]".
std::string describe(const Node& node);

// The same graph with its open length given.
Graph bind_length(Graph graph, std::int64_t length);

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace wavefuse::core
