#include "target/cuda/codegen/wavefront.hpp"

#include <algorithm>

#include "target/cuda/codegen/access.hpp"
#include "target/cuda/codegen/kernel/emit.hpp"
#include "target/cuda/codegen/slabs.hpp"
#include "target/cuda/codegen/step_code.hpp"

namespace wavefuse::core {
namespace {

constexpr std::size_t most_steps = 4;        // their code must stay in the instruction cache
constexpr int most_teams = 8;                // each takes one of the block's 16 barriers
constexpr std::size_t most_arguments = 480;  // a kernel's may take 4 KB
constexpr std::int64_t count_bytes = 128;    // as in the device header

// One of a step's own blocks becomes a team, of which a block of the launch has as many as fit.
struct Member {
  const Kernel* kernel;
  Block team;
  std::int64_t teams;  // for each part
  int together = 1;

  std::int64_t blocks() const { return ceil_div(teams, together); }
  std::int64_t shared_bytes() const { return ceil_div(team.shared_bytes, 128) * 128; }
};

struct Wavefront {
  std::vector<Member> members;
  std::int64_t parts;
  int threads = 0;
  int resident = 0;
  int lag = 0;
  std::int64_t shared_bytes = 0;
  std::int64_t blocks_of_a_wave = 0;
};

bool is_only_transforms(const Kernel& kernel) {
  return std::ranges::all_of(kernel.phases,
                             [](const Phase& phase) { return std::holds_alternative<Transform>(phase.work); });
}

// The steps share one size of block, and the registers of the most frugal. None may lose by that.
bool share_blocks(Wavefront& front, const Target& target) {
  std::int64_t fitting = 4;  // blocks with all their barriers
  for (const Member& member : front.members) front.threads = std::max(front.threads, member.team.threads);
  for (Member& member : front.members) {
    const Block& team = member.team;
    if (team.threads < front.threads && !is_only_transforms(team.kernel)) return false;
    member.together = std::min(front.threads / team.threads, most_teams);
    front.shared_bytes = std::max(front.shared_bytes, member.together * member.shared_bytes());
    front.blocks_of_a_wave += member.blocks();
    fitting = std::min<std::int64_t>(fitting, team.most_resident * team.threads / front.threads);
  }
  // As many as fit, since each idles while it waits for the step before and while its own stores land.
  front.resident = static_cast<int>(std::min(fitting, (target.tile_bytes + 1024) / (front.shared_bytes + 1024)));
  return front.resident > 1 && std::ranges::all_of(front.members, [&](const Member& member) {
           // A step of one round only waits for memory, so it needs every block that it can have.
           const Block& team = member.team;
           return front.resident * member.together >= (team.shared_bytes == 0 ? team.most_resident : team.resident);
         });
}

// `slabs` is 1 for a tiled plan.
std::optional<Wavefront> shape_wavefront(const Plan& plan, std::span<const Step> steps, std::int64_t slabs) {
  if (steps.size() < 2 || steps.size() > most_steps) return std::nullopt;
  Wavefront front{{}, plan.tiles ? plan.tiles->count() : slabs};
  std::int64_t part_bytes = 0;
  for (const Step& step : steps) {
    const auto* kernel = std::get_if<Kernel>(&step.work);
    if (kernel == nullptr || !has_transform(*kernel) || kernel->accumulation || kernel->rounds) return std::nullopt;
    Block team = shape_block(plan, *kernel, {});
    const std::int64_t teams = ceil_div(point_count(team.kernel.batch), team.rows) / slabs;
    front.members.push_back({kernel, std::move(team), teams});
    part_bytes = std::max(part_bytes, plan.buffers[kernel->sink.buffer].bytes() / slabs);
  }
  if (!share_blocks(front, plan.target)) return std::nullopt;
  // The device should turn over its blocks in one lag, and best more than half of them again, if the cache has room.
  const std::int64_t running = std::int64_t{front.resident} * plan.target.processors;
  const std::int64_t fitting = plan.target.cache_bytes * 12 / 25 / (std::ssize(steps) * part_bytes);
  front.lag = static_cast<int>(std::min(ceil_div(8 * running, 5 * front.blocks_of_a_wave), fitting));
  if (part_bytes > Tiles::most_bytes_at_once(plan.target) || front.lag * front.blocks_of_a_wave < running ||
      front.parts <= std::ssize(steps) * front.lag) {
    return std::nullopt;
  }
  return front;
}

class WavefrontWriter {
 public:
  WavefrontWriter(const Plan& plan, const Wavefront& front, bool aligned) : plan_(plan), front_(front), source_(plan) {
    for (const Member& member : front.members) {
      const Membership membership{fmt::format("step{}", steps_.size()), front.threads, fresh_, passing(member)};
      steps_.push_back(Emitter(plan, *member.kernel, {aligned}, &membership).emit_member());
      fresh_.push_back(member.kernel->sink.buffer);
    }
  }

  std::optional<GeneratedStep> write() && {
    const std::int64_t steps = std::ssize(steps_);
    counts_ = source_.declare("Count*", "counts", argument::Scratch{0});
    parts_ = number(front_.parts);
    lag_ = number(front_.lag);
    source_.line("const int wave = {};", source_.quotient("blockIdx.x", front_.blocks_of_a_wave));
    source_.line("int own = blockIdx.x - wave * {};", number(front_.blocks_of_a_wave));
    std::string functions;
    for (std::size_t i = 0; i < steps_.size(); i++) {
      write_turn(i);
      functions += steps_[i].text + "\n";
    }
    Launch launch =
        std::move(source_).finish(fmt::format("__launch_bounds__({}, {})", front_.threads, front_.resident));
    if (launch.arguments.size() > most_arguments) return std::nullopt;
    launch.source = "#include \"butterfly.cuh\"\n#include \"reduce.cuh\"\n#include \"wavefront.cuh\"\n\n" + functions +
                    launch.source;
    launch.blocks = (front_.parts + (steps - 1) * front_.lag) * front_.blocks_of_a_wave;
    launch.threads = front_.threads;
    launch.shared_bytes = front_.shared_bytes;
    const std::int64_t bytes = steps * front_.parts * count_bytes;
    return GeneratedStep{{set_scratch_bits(bytes), std::move(launch)}, bytes};
  }

 private:
  // The slabs that come from memory and go back to it, and so need no place in the cache.
  std::vector<BufferId> passing(const Member& member) const {
    if (plan_.tiles) return passing_buffers(plan_, *member.kernel);
    if (&member == &front_.members.back()) return {member.kernel->sink.buffer};
    const std::optional<Access> load = main_load(plan_, member.kernel->phases.front().program);
    return load && fresh_.empty() ? std::vector{load->buffer} : std::vector<BufferId>();
  }

  std::string number(std::int64_t value) { return source_.parameter(value, false); }
  std::string count_of(std::size_t step, const std::string& part) const {
    return fmt::format("{}[{} * {} + {}]", counts_, step, parts_, part);
  }

  // A tile waits for the end of the one before it in its lane, if they share memory. So the last tile, which repeats
  // some rows, runs just before its neighbour in that one's lane. Returns the first part that waits.
  std::int64_t first_to_follow() const {
    if (plan_.arena_bytes > 0) return plan_.tiles->lanes;
    return front_.parts - (plan_.tiles->total_rows % plan_.tiles->rows != 0 ? 1 : 0);
  }

  void place_tile() {
    const Tiles& tiles = *plan_.tiles;
    const std::string moved = number(front_.parts - 1 - tiles.lanes);
    source_.line("const i64 row = part == {0} ? {1} : i64(part - (part > {0})) * {2};", moved,
                 source_.parameter(tiles.total_rows - tiles.rows, true), number(tiles.rows));
    source_.line("const int lanes = {}, follows = {};", number(tiles.lanes), number(first_to_follow()));
    source_.line("const i64 lane = part - {} * lanes;", source_.quotient("part", tiles.lanes));
  }

  std::string argument_for(const std::string& type, const Argument& argument) {
    std::string name = source_.declare(type, "a", argument);
    const auto* address = std::get_if<argument::Address>(&argument);
    if (address == nullptr || !plan_.tiles) return name;
    const Buffer& buffer = plan_.buffers[address->buffer];
    const bool in_arena = buffer.place == Buffer::Place::arena;
    const std::int64_t apart = (in_arena ? plan_.arena_bytes : plan_.tiles->row_bytes(buffer)) / size_of(buffer.dtype);
    return apart == 0 ? name : fmt::format("{} + {} * {}", name, in_arena ? "lane" : "row", number(apart));
  }

  void write_turn(std::size_t step) {
    const Member& member = front_.members[step];
    const std::size_t last = steps_.size() - 1;
    const std::string blocks = number(member.blocks());
    const std::string teams = number(member.teams);
    source_.open(fmt::format("if (own < {})", blocks));
    source_.line("const int part = wave - {} * {};", step, lag_);
    source_.line("const int inner = {}, team = own * {} + inner;",
                 member.team.threads < front_.threads ? fmt::format("threadIdx.x / {}", member.team.threads) : "0",
                 member.together);
    source_.line("if (part < 0 || part >= {} || inner >= {} || team >= {}) return;", parts_, member.together, teams);
    if (plan_.tiles) place_tile();
    if (step > 0) {
      source_.line("{}.await({});", count_of(step - 1, "part"), number(front_.members[step - 1].teams));
    } else if (plan_.tiles) {
      source_.line("if (part >= follows) {}.await({});", count_of(last, "part - lanes"),
                   number(front_.members[last].teams));
    }
    std::string arguments;
    for (const auto& [type, argument] : steps_[step].parameters) arguments += ", " + argument_for(type, argument);
    source_.line("step{}({}team, shared + inner * {}{});", step, plan_.tiles ? "" : "part * " + teams + " + ",
                 member.shared_bytes() / 16, arguments);
    if (step < last || plan_.tiles) {
      if (step == last) source_.line("if (part + lanes < follows) return;");
      source_.line("{}", team_barrier(member.team.threads, front_.threads));
      source_.line("if (threadIdx.x % {} == 0) {}.add();", member.team.threads, count_of(step, "part"));
    }
    source_.line("return;");
    source_.close();
    source_.line("own -= {};", blocks);
  }

  const Plan& plan_;
  const Wavefront& front_;
  Source source_;
  std::vector<Function> steps_;
  std::vector<BufferId> fresh_;
  std::string counts_, parts_, lag_;
};

}  // namespace

int lag_of_tiles(const Plan& plan) {
  const std::optional<Wavefront> front = shape_wavefront(plan, tiled_steps(plan), 1);
  const auto fits = [&](bool aligned) { return WavefrontWriter(plan, *front, aligned).write().has_value(); };
  return front && fits(true) && fits(false) ? front->lag : 0;
}

std::map<std::size_t, GeneratedStep> generate_wavefronts(const Plan& plan, bool aligned) {
  std::map<std::size_t, GeneratedStep> code;
  const auto join = [&](std::size_t first, std::size_t end, std::int64_t slabs) {
    const auto front = shape_wavefront(plan, std::span(plan.steps).subspan(first, end - first), slabs);
    std::optional<GeneratedStep> joined = front ? WavefrontWriter(plan, *front, aligned).write() : std::nullopt;
    if (!joined) return;
    for (std::size_t i = first; i < end; i++) code[i] = {};
    code[end - 1] = std::move(*joined);
  };
  if (plan.tiles && plan.tiles->lag > 0) join(plan.common_steps, plan.steps.size(), 1);
  for (const SlabRun& run : find_thin_slab_runs(plan)) join(run.first, run.end, run.slabs);
  return code;
}

}  // namespace wavefuse::core
