// Runs a graph on every device at hand, and compares it with a reference in long double.
#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ir/builder.hpp"
#include "passes/make_plan.hpp"
#include "plan/backend.hpp"
#include "target/cuda/codegen/gpu_target.hpp"

namespace wavefuse::core::test {

using Values = std::vector<std::complex<long double>>;

// The CPU, the emulator and a GPU, or those that WAVEFUSE_TEST_DEVICES names among "cpu", "emulator" and "cuda".
const std::vector<std::unique_ptr<Device>>& devices();
// Null if there is none.
Device* gpu();

// Seeded random values for each input, which its dtype holds exactly.
std::vector<Values> random_inputs(const Graph& graph);
std::vector<std::byte> encode(const Values& values, DType dtype);
Values decode(const std::vector<std::byte>& bytes, DType dtype);

// Evaluates each node from its definition, with transforms as sums. It shares no code with the passes.
std::vector<Values> reference(const Graph& graph, const std::vector<Values>& inputs);

// `skew` starts each buffer that many elements into its allocation.
std::vector<Values> run(Device& device, const Graph& graph, const Plan& plan, const std::vector<Values>& inputs,
                        int skew = 0);
double relative_error(const Values& got, const Values& expected);

Graph graph_of(const std::function<NodeId(Builder&)>& build);
bool calls_cufft(const Plan& plan);

struct Expected {
  int kernels = 0;  // on an H100, if not 0
  std::string arch = "sm_90";
  int skew = 0;
  std::int64_t cache_bytes = 0;  // if not 0, plan for a cache this small
  int processors = 0;            // and for so few
};
Target card_for(const Expected& expected);
// To 1e-6 in single precision and 1e-14 in double.
void check(const Graph& graph, const Expected& expected = {});

}  // namespace wavefuse::core::test
