#include <bit>

#include "target/cuda/codegen/kernel/emit.hpp"
#include "target/cuda/codegen/slabs.hpp"

namespace wavefuse::core {

Launch emit_kernel(const Plan& plan, const Kernel& kernel, const GenerateOptions& options) {
  return Emitter(plan, kernel, options).emit();
}

std::string team_barrier(int threads, int launch_threads) {
  return threads < launch_threads ? fmt::format("sync_team<{}>();", threads) : "__syncthreads();";
}

Emitter::Emitter(const Plan& plan, const Kernel& kernel, const GenerateOptions& options, const Membership* member)
    : ProgramWriter(plan, kernel.sink.buffer, options.aligned),
      block_(shape_block(plan, kernel, options.tuning)),
      kernel_(block_.kernel),
      member_(member),
      launch_threads_(member != nullptr ? member->launch_threads : block_.threads) {
  wide_loops_ = point_count(kernel_.batch) + block_.rows >= std::int64_t{1} << 31;
  merges_loads_ = block_.chains.empty();
  if (member != nullptr) fresh_ = member->fresh;
  if (!block_.chains.empty()) passing_ = member != nullptr ? member->passing : passing_buffers(plan, kernel);
  if (!kernel.rounds) widened_ = spilled_input(plan, kernel);
  // A row's number is taken apart into the batch loops, whose lengths are parameters.
  const std::string type = wide_loops_ ? "i64" : "int";
  const std::string rows = source_.parameter(point_count(kernel_.batch), wide_loops_);
  row_lines_.push_back(fmt::format("const bool live = row < {};", rows));
  if (block_.rows > 1) row_lines_.push_back(fmt::format("if (!live) row = {} - 1;", rows));
  for (std::size_t i = kernel_.batch.size(); i-- > 1;) {
    const auto [id, extent] = kernel_.batch[i];
    const bool literal = std::has_single_bit(static_cast<std::uint64_t>(extent)) && extent <= 64;
    const std::string divisor = literal ? std::to_string(extent) : source_.parameter(extent, wide_loops_);
    const std::string quotient = wide_loops_ ? "row / " + divisor
                                 : literal   ? "unsigned(row) / " + divisor
                                             : source_.quotient("row", extent);
    row_lines_.push_back(fmt::format("const {0} q{1} = {2}, i{1} = row - q{1} * {3};", type, id, quotient, divisor));
    row_lines_.push_back(fmt::format("row = q{};", id));
  }
  if (!kernel_.batch.empty()) row_lines_.push_back(fmt::format("const {} i{} = row;", type, kernel_.batch[0].id));
}

Work Emitter::share_out(const Variables& axes, Variable item, bool rows_first) const {
  Work work{item.extent, ceil_div(item.extent, block_.threads)};
  const std::int64_t points = point_count(axes);
  work.row = rows_first ? Index(item) % block_.rows : Index(item) / points;
  const Indices at = unflatten(rows_first ? Index(item) / block_.rows : Index(item) % points, sizes_of(axes));
  for (std::size_t i = 0; i < axes.size(); i++) work.loops[axes[i].id] = at[i];
  return work;
}

int Emitter::open_items(const Work& work) {
  source_.open(fmt::format("EACH(trip, {})", work.trips));
  source_.line("const int w = thread + trip * {};", block_.threads);
  if (work.items % block_.threads == 0) return 1;
  source_.open(fmt::format("if (w < {})", work.items));
  return 2;
}

void Emitter::declare_row(const Work& work) {
  source_.line("{0} row = {0}(block) * {1} + {2};", wide_loops_ ? "i64" : "int", block_.rows, text(work.row));
  for (const std::string& line : row_lines_) source_.line("{}", line);
}

std::string Emitter::shared_array(DType dtype, std::int64_t offset) const {
  return fmt::format("reinterpret_cast<{}*>(shared + {})", type_name(dtype), offset / 16);
}

std::string Emitter::result_at(int phase, const Index& row, const Index& point) {
  const Result& result = block_.results[phase];
  return "*" + address(fmt::format("phase{}", phase), row * result.row_stride + point * result.point_stride);
}

std::string Emitter::read_text(const code::Read& read, const Work& work) {
  if (read.phase == work.held_phase) return "v[trip][k]";
  return result_at(read.phase, work.row, work.bind(flatten(read.at, sizes_of(kernel_.phases[read.phase].axes))));
}

std::string Emitter::own_thread() const {
  return block_.threads < launch_threads_ ? fmt::format("threadIdx.x % {}", block_.threads) : "threadIdx.x";
}

void Emitter::barrier() { source_.line("{}", team_barrier(block_.threads, launch_threads_)); }

void Emitter::emit_body() {
  source_.line("const int thread = {};", own_thread());
  source_.line("__builtin_assume(thread >= 0 && thread < {});", block_.threads);
  for (std::size_t i = 0; i < kernel_.phases.size(); i++) {
    const Phase& phase = kernel_.phases[i];
    source_.line("auto* const phase{} = {};", i,
                 shared_array(phase.program[phase.value].dtype, block_.results[i].offset));
  }
  if (gains_from_prefetch(plan_, block_)) emit_prefetch();
  const Work sink = sink_work();
  const bool is_long = sink.held_phase < 0 && sink.trips > 32 && !kernel_.accumulation;
  if (!is_long) declare_results(sink);
  if (kernel_.rounds) open_rounds(sink);
  if (kernel_.accumulation) {
    const auto [id, extent] = kernel_.accumulation->serial;
    source_.line("#pragma unroll 1");
    source_.open(fmt::format("for (int i{0} = 0; i{0} < {1}; i{0}++)", id, source_.parameter(extent, false)));
  }
  auto chain = block_.chains.begin();
  for (int phase = 0; phase < std::ssize(kernel_.phases); phase++) {
    if (chain == block_.chains.end() || chain->first != phase) {
      emit_reduction(phase);
    } else {
      emit_chain(*chain);
      phase += (chain++)->count - 1;
    }
  }
  if (sink.held_phase < 0 && !is_long) emit_sink_values(sink);
  if (kernel_.accumulation) {
    barrier();
    source_.close();
  }
  if (kernel_.rounds && !held_.empty()) close_rounds();
  is_long ? emit_long_sink(sink) : emit_sink_stores(sink);
  if (kernel_.rounds && held_.empty()) close_rounds();
}

Function Emitter::emit_member() && {
  emit_body();
  return std::move(source_).finish_function(member_->name, "int block, double2* shared");
}

Launch Emitter::emit() && {
  source_.line("extern __shared__ double2 shared[];");
  source_.line("const int block = blockIdx.x + {};", source_.declare("int", "first", argument::FirstBlock{}));
  emit_body();
  Launch launch = std::move(source_).finish(fmt::format("__launch_bounds__({}, {})", block_.threads, block_.resident));
  launch.source =
      (block_.chains.empty() ? "" : "#include \"butterfly.cuh\"\n") + ("#include \"reduce.cuh\"\n\n" + launch.source);
  launch.blocks = ceil_div(point_count(kernel_.batch), block_.rows);
  launch.threads = block_.threads;
  launch.shared_bytes = block_.shared_bytes;
  launch.touches = [kernel = kernel_, rows = block_.rows](Range blocks) {
    return touches_of(kernel, {blocks.begin * rows, blocks.end * rows});
  };
  return launch;
}

}  // namespace wavefuse::core
