#include "exec/load_source.hpp"

#include <fmt/core.h>

#include "io/samples/layout.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

HostBuffer read_file(InputSource& source, const Progress& progress) {
  source.file->tune(source.tuning());
  wf_layout& layout = source.layout;
  const int axis = slowest_axis(layout);
  const std::int64_t length = layout.rank == 0 ? 1 : layout.shape[axis];
  const std::int64_t row_bytes = bytes_per_index(layout, axis);
  const std::int64_t piece = std::max<std::int64_t>(progress_bytes / std::max<std::int64_t>(row_bytes, 1), 1);
  HostBuffer data(std::max<std::int64_t>(length, 0) * row_bytes);
  std::int64_t done = 0;
  while (done != length && row_bytes != 0) {
    progress("reading " + source.name, done * row_bytes, std::max<std::int64_t>(length, 0) * row_bytes);
    const std::int64_t count = length < 0 ? piece : std::min(piece, length - done);
    if ((done + count) * row_bytes > std::ssize(data.span())) data.resize((2 * done + count) * row_bytes);
    const std::int64_t got =
        source.file->read(axis, done, count, data.span().subspan(done * row_bytes, count * row_bytes));
    done += got;
    if (got == count) continue;
    if (length < 0) break;
    reject(fmt::format("'{}' ended after {} of the {} entries that it promised", source.origin, done, length));
  }
  data.resize(done * row_bytes);
  if (length < 0) layout.shape[axis] = done;
  return data;
}

HostBuffer generate(const Graph& generator, Device& device) {
  HostBuffer data(bytes_of(generator[generator.outputs.front()]));
  const Compiled compiled = compile(generator, device, {});
  Residency residency(device);
  residency.add_output(data.span());
  compiled.executable->run(residency.bindings());
  residency.download();
  return data;
}

}  // namespace

void load_source(InputSource& source, Device& device, const Progress& progress) {
  if (source.stored) return;
  if (!source.file && !source.generator)
    reject(fmt::format("'{}' comes from the caller, so it cannot be read", source.name));
  at_location(source.location, [&] {
    source.stored =
        std::make_shared<HostBuffer>(source.file ? read_file(source, progress) : generate(*source.generator, device));
  });
}

void make_resident(InputSource& source, Residency& residency, const Progress& progress) {
  if (source.generator && !source.stored) return residency.generate_input(*source.generator);
  load_source(source, residency.device(), progress);
  residency.add_input(source.stored->span());
}

}  // namespace wavefuse::core
