// Finding the processes that mpirun, mpiexec or srun started beside this one.
#pragma once

#include "cluster/team.hpp"
#include "frontend/config/diagnostics.hpp"

namespace wavefuse::core {

// MPI is loaded only if a launcher started several processes. If they cannot be joined, it warns, and this one is
// alone. The team lasts until the process ends, when each waits for the others, so that the launcher ends none of them
// before it has cleaned up and reported.
ProcessTeam join_team(const Warn& warn);

}  // namespace wavefuse::core
