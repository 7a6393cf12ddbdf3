// Checks results against an unfused run on the CPU in double precision.
#pragma once

#include "io/job.hpp"

namespace wavefuse::core {

struct Verification {
  struct Output {
    std::string name;
    std::optional<double> error;  // relative, in the L2 norm; none if there is no reference for it
    double tolerance = 0;

    bool passed() const { return !error || *error <= tolerance; }
  };
  std::vector<Output> outputs;
  std::vector<std::string> unverified;  // each names a stage, and says why

  bool passed() const;
};

// `results` are the outputs of `graph`, which is the job's own with its sinks. Every source must have its `stored`.
Verification verify(const Job& job, const Graph& graph, const std::vector<ConstHostSpan>& results,
                    std::optional<double> tolerance, int threads);

}  // namespace wavefuse::core
