#include "target/cuda/codegen/step_writer.hpp"

#include <limits>
#include <set>

#include "target/cuda/codegen/access.hpp"

namespace wavefuse::core {
namespace {

// For each element that a warp takes along a loop. A loop over several axes has no one stride.
double sectors_along(const Access& access, Variable loop) {
  if (!depends_on(access.offset, loop)) return std::numeric_limits<double>::infinity();
  const std::int64_t lanes = std::min<std::int64_t>(loop.extent, 32);
  std::set<std::int64_t> sectors;
  for (std::int64_t lane = 0; lane < lanes; lane++) {
    // The middle of each loop is clear of any padding.
    const Index place = substitute(access.offset, [&](const Atom& atom) -> Index {
      const bool is_own = atom.kind == Atom::Kind::variable && atom.id == loop.id;
      return is_own ? (loop.extent - lanes) / 2 + lane : atom.high / 2;
    });
    sectors.insert(place.constant() * access.element_bytes / 32);
  }
  return static_cast<double>(sectors.size()) / static_cast<double>(lanes);
}

bool takes_no_more_sectors(const Access& access, Variable loop, Variable other) {
  return sectors_along(access, loop) <= sectors_along(access, other);
}

}  // namespace

StepWriter::StepWriter(const Plan& plan, const FusedStep& step, std::int64_t reach)
    : ProgramWriter(plan, step.sink.buffer, false), step_(step) {
  wide_loops_ = reach >= std::int64_t{1} << 30;
  source_.line("using Int = {};", wide_loops_ ? "i64" : "int");
}

Work StepWriter::open_function(const std::string& name, const Variables& loops, const std::string& more,
                               const Variables& own, const Indices& at) {
  std::string parameters;
  for (const Variable loop : loops) parameters += fmt::format("{}Int i{}", parameters.empty() ? "" : ", ", loop.id);
  source_.open(fmt::format("const auto {} = [&]({}{})", name, parameters, more));
  Work work;
  for (std::size_t axis = 0; axis < own.size(); axis++) work.loops[own[axis].id] = at[axis];
  return work;
}

void StepWriter::reader(const std::string& name, std::size_t input, const Variables& loops, const Indices& at) {
  const Reading& reading = step_.inputs[input];
  emit_program(reading.program, {reading.value}, open_function(name, loops, "", reading.axes, at));
  source_.line("return x{};", reading.value);
  source_.close(1, ";");
}

void StepWriter::prefetcher(const std::string& name, std::size_t input, const Variables& loops, const Indices& at,
                            bool in_pieces) {
  const Reading& reading = step_.inputs[input];
  if (const std::optional<Access> load = main_load(plan_, reading.program)) to_prefetch_ = load->buffer;
  if (in_pieces) widened_ = to_prefetch_;
  prefetched_type_ = "char";
  emit_program(reading.program, {reading.value},
               open_function("read_" + name, loops, ", auto early", reading.axes, at));
  to_prefetch_ = widened_ = std::nullopt;
  source_.line("return x{};", reading.value);
  source_.close(1, ";");
  source_.line("const Prefetcher<{0}, decltype(read_{1})> {1}{{read_{1}}};", prefetched_type_, name);
}

std::string StepWriter::around_load(BufferId buffer, const std::string& type, std::string load) {
  if (buffer != to_prefetch_) return load;
  to_prefetch_.reset();
  prefetched_type_ = type;
  return fmt::format("early([&] {{ return {}; }})", load);
}

void StepWriter::writer(const std::string& name, const Variables& loops, const Indices& at) {
  const Sink& sink = step_.sink;
  const Work work = open_function(name, loops, ", " + type_name(step_.dtype) + " value", sink.axes, at);
  for (const Guard& guard : sink.guards)
    source_.line("if (!({})) return;", within(work.bind(guard.index), guard.count));
  const Store& store = sink.stores.front();
  emit_program(sink.program, {store.value}, work);
  source_.line("*{} = x{};", address(source_.buffer(sink.buffer, true), work.bind(store.offset)), store.value);
  source_.close(1, ";");
}

Launch StepWriter::finish(const std::string& header, std::int64_t blocks, int threads, int resident,
                          std::int64_t shared_bytes) && {
  Launch launch = std::move(source_).finish(fmt::format("__launch_bounds__({}, {})", threads, resident));
  launch.source = fmt::format("#include \"{}\"\n\n{}", header, launch.source);
  launch.blocks = blocks;
  launch.threads = threads;
  launch.shared_bytes = shared_bytes;
  return launch;
}

Range kept_range(const Sink& sink, int axis) {
  Range kept{0, sink.axes[axis].extent};
  for (const auto& [index, count] : sink.guards) {
    const Index shift = Index(sink.axes[axis]) - index;
    if (shift.is_constant()) kept = overlap(kept, {shift.constant(), shift.constant() + count});
  }
  return kept;
}

bool runs_along(const Plan& plan, const Reading& reading, int axis, int other) {
  const std::optional<Access> load = main_load(plan, reading.program);
  return !load || takes_no_more_sectors(*load, reading.axes[axis], reading.axes[other]);
}

bool runs_along(const Plan& plan, const Sink& sink, int axis, int other) {
  return takes_no_more_sectors(main_store(plan, sink), sink.axes[axis], sink.axes[other]);
}

}  // namespace wavefuse::core
