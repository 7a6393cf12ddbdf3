#include "runtime/team.hpp"

#include <unistd.h>

#include <cstdlib>
#include <exception>
#include <utility>

#include "graph/error.hpp"
#include "registry/library.hpp"

namespace wavefuse::core {
namespace {

Network* joined_team = nullptr;

bool has_company() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) return std::strtol(size, nullptr, 10) > 1;
  }
  return false;
}

}  // namespace

Network* join_team() {
  if (joined_team != nullptr || !has_company()) return joined_team;
  const std::string path = modules_folder() + "/libwavefuse_mpi.so";
  if (access(path.c_str(), F_OK) != 0) {
    reject("several processes were started, but this build has no MPI", "install libopenmpi-dev and build again");
  }
  joined_team = reinterpret_cast<decltype(&wavefuse_network)>(open_library(path, "wavefuse_network", true).entry)();
  return joined_team;
}

void leave_team() {
  if (joined_team != nullptr) std::exchange(joined_team, nullptr)->leave();
}

void together(Network* network, const std::function<void()>& work) {
  if (network == nullptr) return work();
  constexpr std::int64_t statuses = 4;
  std::exception_ptr fault;
  Fault kind = Fault::running;
  try {
    work();
  } catch (const Error& error) {
    fault = std::current_exception();
    kind = error.fault;
  } catch (const std::exception&) {
    fault = std::current_exception();
  }
  const std::int64_t first =
      network->least((fault ? network->rank : network->size) * statuses + static_cast<int>(kind));
  if (first / statuses == network->rank) std::rethrow_exception(fault);
  if (first / statuses < network->size) throw ReportedElsewhere{static_cast<int>(first % statuses)};
}

}  // namespace wavefuse::core
