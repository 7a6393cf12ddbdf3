#include "stream/outputs.hpp"

#include <fmt/core.h>

namespace wavefuse::core {
namespace {

std::int64_t rows_of(const Node& node) { return node.rank() == 0 ? 1 : node.shape[0].value(); }

}  // namespace

Outputs::Outputs(std::vector<OutputSink> sinks, const Cluster& cluster, const RunOptions& options, Monitor& monitor,
                 Warn warn)
    : sinks_(std::move(sinks)),
      cluster_(cluster),
      options_(options),
      monitor_(monitor),
      warn_(std::move(warn)),
      unverified_(options.verify ? sinks_.size() : 0),
      unverified_rows_(unverified_.size()) {
  cluster.together([&] {
    if (cluster.is_first()) open_all(sinks_);
  });
  for (OutputSink& sink : sinks_) shared_.push_back(!options.verify && cluster.share(sink));
}

void Outputs::append(int slot, std::int64_t start, std::int64_t count, ConstHostSpan data) {
  if (!unverified_.empty()) {
    unverified_[slot].insert(unverified_[slot].end(), data.begin(), data.end());
    unverified_rows_[slot] += count;
    return;
  }
  try {
    const auto began = Monitor::Clock::now();
    sinks_[slot].append(start, count, data);
    monitor_.note_writing(slot, began);
  } catch (const Error& error) {
    // What ended the input has most likely ended the program at the other end of a pipe too.
    if (!options_.cancellation->ended_sources() || !sinks_[slot].leave_pipe()) throw;
    warn_(fmt::format("{}; the other outputs are finished without it", error.what()), {});
  }
}

void Outputs::put(int slot, std::int64_t start, const Node& node, ConstHostSpan data) {
  append(slot, start, rows_of(node), data);
}

void Outputs::put_whole(int slot, const Node& node, ConstHostSpan data) {
  sinks_[slot].settle(node.shape);
  put_rows(slot, rows_of(node), data);
}

void Outputs::put_rows(int slot, std::int64_t length, ConstHostSpan data) {
  const std::int64_t row_bytes = length == 0 ? 0 : std::ssize(data) / length;
  const std::int64_t piece = row_bytes == 0 ? length : std::max<std::int64_t>(progress_bytes / row_bytes, 1);
  for (std::int64_t done = 0; done < length; done += piece) {
    if (unverified_.empty()) options_.progress("writing", done * row_bytes, std::ssize(data));
    const std::int64_t count = std::min(piece, length - done);
    append(slot, done, count, data.subspan(done * row_bytes, count * row_bytes));
  }
}

void Outputs::mark_losses(const Job& job, const Graph& graph) const {
  for (const InputSource& source : job.sources()) {
    const Losses losses = source.file ? source.file->losses() : Losses();
    for (std::size_t slot = 0; slot < sinks_.size(); ++slot) {
      const Shape& shape = graph[graph.outputs[slot]].shape;
      if (shape.empty() || shape[0].symbols() != only(pipe_symbol)) continue;
      for (const auto& [start, end] : losses.gaps()) {
        const std::int64_t first = shape[0].value_at(start);
        sinks_[slot].annotate({first, std::max(shape[0].value_at(end), first + 1)}, "lost");
      }
    }
  }
}

RunReport Outputs::finish(const Job& job, const Graph& graph) {
  for (std::size_t slot = 0; slot < sinks_.size(); ++slot) {
    if (shared_[slot]) cluster_.finish_shared(sinks_[slot]);
  }
  RunReport report;
  cluster_.together([&] {
    if (!cluster_.is_first()) return;
    if (options_.verify) {
      options_.progress("verifying", 0, 0);
      const auto kept = std::exchange(unverified_, {});
      const std::vector<ConstHostSpan> results(kept.begin(), kept.end());
      report.verification = verify(job, graph, results, options_.tolerance, options_.threads);
      if (!report.verification.passed()) return;
      for (int slot = 0; slot < std::ssize(results); ++slot) put_rows(slot, unverified_rows_[slot], results[slot]);
    }
    options_.cancellation->check();
    mark_losses(job, graph);
    report.outputs = commit(sinks_);
  });
  return report;
}

}  // namespace wavefuse::core
