#include <fmt/core.h>

#include "runtime/layout.hpp"
#include "runtime/run.hpp"

namespace wavefuse::core {
namespace {

void write_output(OutputSink& sink, const Node& node, ConstHostSpan data, const Progress& progress) {
  const std::int64_t length = node.rank() == 0 ? 1 : node.shape[0].value();
  const std::int64_t row_bytes = length == 0 ? 0 : std::ssize(data) / length;
  const std::int64_t piece = row_bytes == 0 ? length : std::max<std::int64_t>(progress_bytes / row_bytes, 1);
  for (std::int64_t done = 0; done < length; done += piece) {
    progress("writing", done * row_bytes, std::ssize(data));
    const std::int64_t count = std::min(piece, length - done);
    sink.append(done, count, data.subspan(done * row_bytes, count * row_bytes));
  }
}

}  // namespace

RunReport run_whole(Job& job, const RunOptions& options) {
  std::unique_ptr<Device> device;
  if (job.has_open_length()) {
    job.recipe().check_names();
    device = open_device(options.device, options.threads);
    for (InputSource& source : job.sources()) load_source(source, *device, options.progress);
  }
  Description description = job.describe();
  const Graph& graph = description.graph;
  if (!device) device = open_device(options.device, options.threads);
  options.started(device->info());

  options.progress("planning", 0, 0);
  const Compiled compiled = compile(graph, *device, options.execute);
  warn_of_transfers(compiled.plan, job.recipe().warn);
  for (OutputSink& sink : description.sinks) sink.open();

  std::vector<HostBuffer> results;
  {
    Residency residency(*device);
    for (InputSource& source : job.sources()) {
      if (options.verify) load_source(source, *device, options.progress);
      make_resident(source, residency, options.progress);
    }
    for (const NodeId output : graph.outputs)
      residency.add_output(results.emplace_back(bytes_of(graph[output])).span());
    options.progress("running", 0, 0);
    compiled.executable->run(residency.bindings());
    residency.download();
  }

  RunReport report;
  if (options.verify) {
    options.progress("verifying", 0, 0);
    report.verification = verify(job, graph, results, options.tolerance, options.threads);
    if (!report.verification.passed()) return report;
  }
  for (std::size_t slot = 0; slot < results.size(); ++slot) {
    write_output(description.sinks[slot], graph[graph.outputs[slot]], results[slot].span(), options.progress);
  }
  report.outputs = commit(description.sinks);
  return report;
}

}  // namespace wavefuse::core
