// What the MPI module implements. This is internal: the module and the runtime come from one build.
#pragma once

#include <string>
#include <vector>

#include "plan/memory.hpp"

namespace wavefuse::core {

// Every process makes the same calls in the same order, one at a time.
class Network {
 public:
  virtual ~Network() = default;

  // Sends to[i] to process i and fills from[i] from it. Each pair of processes must agree on the sizes.
  virtual void exchange(const std::vector<ConstHostSpan>& to, const std::vector<HostSpan>& from) = 0;
  // Every process's few bytes, by rank.
  virtual std::vector<std::string> gather(const std::string& own) = 0;
  virtual std::int64_t least(std::int64_t value) = 0;
  // On the thread that joined.
  virtual void leave() = 0;

  int rank = 0;
  int size = 1;
  int local_rank = 0;  // among the processes on this computer
  int local_size = 1;
};

}  // namespace wavefuse::core

// The module's one exported symbol. It starts MPI, which waits for the other processes, or gives null if the program
// has started MPI itself. The result lives until the process ends.
extern "C" __attribute__((visibility("default"))) wavefuse::core::Network* wavefuse_network();
