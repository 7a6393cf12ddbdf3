// Under MPI, each process writes its own part of an output, if the format allows it and all of them can reach the file.
// Process 0 writes any other. All processes call these together.
#pragma once

#include "plan/network.hpp"
#include "runtime/sink.hpp"

namespace wavefuse::core {

// Process 0 has opened its sinks. The others open those that can be shared. Says which those are.
std::vector<bool> share_sinks(Network& network, std::vector<OutputSink>& sinks);

// The others finish their parts, and process 0 learns what they wrote. It can then commit.
void finish_shares(Network& network, std::vector<OutputSink>& sinks, const std::vector<bool>& shared);

}  // namespace wavefuse::core
