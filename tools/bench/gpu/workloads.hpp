#pragma once

#include <map>
#include <string>

#include "measure.hpp"

struct Workload {
  std::string name;
  std::string config;
  std::map<std::string, std::string> params;
  std::map<std::string, wavefuse::ArrayType> inputs;
  // The hand-written cuFFT chain, in the output's precision. In double precision it is also the reference.
  std::function<Work(const std::vector<Array>& inputs, const Array& output)> chain;
  double target;  // the chain's time divided by ours
  bool latency = false;
};

std::vector<Workload> workloads();

// A forward transform as one call of cuFFT, or nothing if it takes more. Real input gives one side.
Work bare_transform(const std::vector<std::int64_t>& shape, const std::vector<int>& axes, const Array& input,
                    const Array& output);
