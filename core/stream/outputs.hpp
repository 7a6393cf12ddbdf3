// A run's sinks, from their opening until their files are in place.
#pragma once

#include "cluster/cluster.hpp"
#include "exec/verify.hpp"
#include "stream/monitor.hpp"

namespace wavefuse::core {

struct RunReport {
  std::vector<OutputReport> outputs;  // empty if `verification` failed, since no file is written then
  Verification verification;
  std::int64_t lost_samples = 0;  // that the inputs' readers replaced with zeros
};

class Outputs {
 public:
  Outputs(std::vector<OutputSink> sinks, const Cluster& cluster, const RunOptions& options, Monitor& monitor,
          Warn warn);

  // Whether each process appends what it computed. If not, the first gets it all.
  bool is_shared(int slot) const { return shared_[slot]; }
  // `node` gives the piece's shape, and `start` its place along the first axis.
  void put(int slot, std::int64_t start, const Node& node, ConstHostSpan data);
  // It reports progress, so it needs the thread that drives the run.
  void put_whole(int slot, const Node& node, ConstHostSpan data);
  const OutputSink& sink(int slot) const { return sinks_.at(slot); }
  std::optional<HostArray> pull(int slot) { return sinks_.at(slot).take(); }

  // Only the first process's report has anything in it. `graph` is the job's own, with its sinks.
  RunReport finish(const Job& job, const Graph& graph);

 private:
  void append(int slot, std::int64_t start, std::int64_t count, ConstHostSpan data);
  void put_rows(int slot, std::int64_t length, ConstHostSpan data);
  // In each file that grows with the inputs, where it stood when their samples went missing.
  void mark_losses(const Job& job, const Graph& graph) const;

  std::vector<OutputSink> sinks_;
  const Cluster& cluster_;
  const RunOptions& options_;
  Monitor& monitor_;
  Warn warn_;
  std::vector<bool> shared_;
  std::vector<std::vector<std::byte>> unverified_;  // empty unless the sinks must wait
  Sizes unverified_rows_;
};

}  // namespace wavefuse::core
