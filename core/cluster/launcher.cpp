#include "cluster/launcher.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <future>
#include <thread>

#include "frontend/registry/library.hpp"

namespace wavefuse::core {
namespace {

struct Launcher {
  const char* size_variable;
  const char* name;
  const char* cure;  // if MPI does not see its processes
};

// In this order, since an mpirun inside a Slurm job passes on Slurm's variables too. SLURM_NTASKS would not do: a batch
// script has it, though it runs once.
constexpr std::array launchers{
    Launcher{"OMPI_COMM_WORLD_SIZE", "Open MPI's launcher", "use the mpirun of the MPI that wavefuse was built with"},
    Launcher{"PMI_SIZE", "a PMI launcher, such as MPICH's,", "use the mpirun of the MPI that wavefuse was built with"},
    Launcher{"SLURM_STEP_NUM_TASKS", "srun", "use 'srun --mpi=pmix' or mpirun, and a build of wavefuse with MPI"}};

double number_named(const char* variable) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? std::strtod(text, nullptr) : 0;
}

// Starting MPI waits without end for a process that never comes, so that is done on a thread that can be left behind.
// The same thread must stop it.
class Membership {
 public:
  Membership(const std::string& module, int processes) {
    const auto start =
        reinterpret_cast<decltype(&wavefuse_network)>(open_library(module, "wavefuse_network", true).entry);
    std::promise<Network*> joined;
    std::future<Network*> result = joined.get_future();
    thread_ = std::thread([start, joined = std::move(joined), leaving = leaving_.get_future()]() mutable {
      Network* const own = start();
      joined.set_value(own);
      leaving.wait();
      if (own != nullptr) own->leave();
    });
    const double asked = number_named("WAVEFUSE_JOIN_SECONDS");
    const double seconds = asked > 0 ? std::min(asked, 1e6) : 15 + processes / 10.0;
    if (result.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::timeout) {
      thread_.detach();
      throw Error(Fault::running,
                  fmt::format("{} processes were started, but after {:g} s not all of them have joined this run",
                              processes, seconds),
                  "run the same command in each, or pass --independent to run this one by itself; "
                  "WAVEFUSE_JOIN_SECONDS sets the wait");
    }
    network = result.get();
  }
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;
  ~Membership() {
    leaving_.set_value();
    thread_.join();
  }

  Network* network = nullptr;

 private:
  std::promise<void> leaving_;
  std::thread thread_;
};

ProcessTeam join(const Launcher& launcher, int processes, const Warn& warn) {
  const std::string module = modules_folder() + "/libwavefuse_mpi.so";
  const bool has_mpi = access(module.c_str(), F_OK) == 0;
  const bool is_slurm = &launcher == &launchers.back();
  if (!has_mpi && !is_slurm) {
    reject("several processes were started, but this build has no MPI",
           "install libopenmpi-dev and build again, or pass --independent to give each a run of its own");
  }
  // Under an srun that offers no way to find the others, starting MPI would end the process.
  if (has_mpi && (!is_slurm || std::getenv("PMIX_RANK") != nullptr)) {
    static const Membership membership(module, processes);
    if (membership.network == nullptr) reject("the processes cannot be joined, since this program has started MPI");
    if (membership.network->size > 1) return ProcessTeam(*membership.network);
  }
  warn(fmt::format("{} started {} processes, but they cannot be joined, so each does a whole run by itself, and they "
                   "race for any output that they share; to join them, {}; or pass --independent if this is meant",
                   launcher.name, processes, launcher.cure),
       {});
  return {};
}

}  // namespace

ProcessTeam join_team(const Warn& warn) {
  for (const Launcher& launcher : launchers) {
    const auto processes = static_cast<int>(std::min(number_named(launcher.size_variable), 1e9));
    if (processes > 0) return processes > 1 ? join(launcher, processes, warn) : ProcessTeam();
  }
  return {};
}

}  // namespace wavefuse::core
