// The processes of one MPI run.
#pragma once

#include <functional>

#include "plan/network.hpp"

namespace wavefuse::core {

// Thrown in the other processes when one has a fault to report.
struct ReportedElsewhere {
  int status;
};

// The network if mpirun started this process with others, else null. Only then is MPI loaded.
Network* join_team();
// Waits for the other processes, so that the launcher ends none of them before it has cleaned up and reported.
void leave_team();

// Every process runs its `work`. If any fail, the first of them throws its fault, and the rest ReportedElsewhere.
void together(Network* network, const std::function<void()>& work);

}  // namespace wavefuse::core
