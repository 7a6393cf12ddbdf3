#pragma once

#include <functional>

#include "plan/network.hpp"

namespace wavefuse::core {

// Thrown in the other processes when one has a fault to report.
struct ReportedElsewhere {
  int status;
};

// The processes of one run, of which there may be just this one. All of them make the same calls in the same order.
class ProcessTeam {
 public:
  ProcessTeam();
  explicit ProcessTeam(Network& network) : network_(&network) {}

  int rank() const { return network_->rank; }
  int size() const { return network_->size; }
  int local_rank() const { return network_->local_rank; }
  int local_size() const { return network_->local_size; }
  bool is_alone() const { return size() == 1; }
  // It is the one that reports, and writes what the others cannot.
  bool is_first() const { return rank() == 0; }

  // Every process runs its `work`. If any fail, the first of them throws its fault, and the rest ReportedElsewhere.
  void together(const std::function<void()>& work) const;
  std::int64_t least(std::int64_t value) const { return network_->least(value); }
  std::vector<std::string> gather(const std::string& own) const { return network_->gather(own); }
  // Sends `outgoing` to one process while `incoming` is filled by another. Either may be empty.
  void pass(ConstHostSpan outgoing, int receiver, HostSpan incoming, int sender) const;

 private:
  Network* network_;
};

}  // namespace wavefuse::core
