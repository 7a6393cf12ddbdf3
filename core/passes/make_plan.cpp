#include "passes/make_plan.hpp"

#include <cstdlib>
#include <set>

#include "ir/inspect.hpp"
#include "passes/passes.hpp"

namespace wavefuse::core {
namespace {

struct Setting {
  const Target& target;
  const PlanOptions& options;

  Transforms transforms() const { return options.fuse ? options.transforms : Transforms::library; }
};

struct Pass {
  std::string_view name;
  Graph (*run)(const Graph&, const Setting&);
};

template <Graph (*pass)(const Graph&)>
Graph anywhere(const Graph& graph, const Setting& /*setting*/) {
  return pass(graph);
}
template <Graph (*pass)(const Graph&, const Target&)>
Graph for_target(const Graph& graph, const Setting& setting) {
  return pass(graph, setting.target);
}

constexpr std::array passes{
    Pass{"merge_equal", anywhere<merge_equal>},
    Pass{"shape_loops", [](const Graph& graph,
                           const Setting& setting) { return shape_loops(graph, setting.target, setting.options); }},
    Pass{"split_searches", for_target<split_searches>},
    Pass{"lower_operations", for_target<lower_operations>},
    Pass{"drop_empty", anywhere<drop_empty>},
    Pass{"separate_stages",
         [](const Graph& graph, const Setting& setting) {
           return setting.options.fuse ? graph : separate_stages(graph);
         }},
    Pass{"split_joins", anywhere<split_joins>},
    Pass{"find_contractions", for_target<find_contractions>},
    Pass{"lower_convolutions", for_target<lower_convolutions>},
    Pass{"fold_filters",
         [](const Graph& graph, const Setting& setting) {
           return fold_filters(graph, setting.target, setting.transforms());
         }},
    Pass{"lower_transforms",
         [](const Graph& graph, const Setting& setting) {
           return lower_transforms(graph, setting.target, setting.transforms());
         }},
    Pass{"store_searched", anywhere<store_searched>},
    Pass{"split_reductions", for_target<split_reductions>},
    Pass{"store_operands", for_target<store_operands>},
    Pass{"lower_states", anywhere<lower_states>},
    Pass{"store_tangled", anywhere<store_tangled>}};

void verify_in_tests(const Graph& graph, std::string_view when) {
  static const bool wanted = std::getenv("WAVEFUSE_VERIFY_GRAPHS") != nullptr;
  try {
    if (wanted) verify_graph(graph);
  } catch (const Error& error) {
    throw Error(Fault::running, "the graph is wrong after " + std::string(when) + ": " + error.what());
  }
}

Graph run_passes(Graph graph, const Setting& setting, std::string_view last = passes.back().name) {
  verify_in_tests(graph, "it was built");
  for (const Pass& pass : passes) {
    graph = pass.run(graph, setting);
    verify_in_tests(graph, pass.name);
    if (pass.name == last) break;
  }
  return graph;
}

// As the bytes that could pass through memory in the same time.
double cost_of(const Plan& plan) {
  double bytes = 0;
  for (const Step& step : plan.steps) {
    for (const auto& buffers : {buffers_read(step), buffers_written(step)}) {
      for (const BufferId id : buffers) bytes += static_cast<double>(plan.buffers[id].bytes());
    }
    if (const auto* kernel = std::get_if<Kernel>(&step.work))
      bytes += plan.target.transforms.cost * static_cast<double>(transformed_bytes(*kernel));
  }
  return bytes;
}

// The most that one step could find in the cache after another.
std::int64_t reused_bytes(const Plan& plan) {
  std::set<BufferId> touched;
  std::int64_t most = 0;
  for (const Step& step : plan.steps) {
    for (const BufferId id : buffers_read(step)) {
      if (touched.contains(id)) most = std::max(most, plan.buffers[id].bytes());
    }
    for (const auto& buffers : {buffers_read(step), buffers_written(step)})
      touched.insert(buffers.begin(), buffers.end());
  }
  return most;
}

Plan plan_whole(const Graph& graph, const Setting& setting) {
  const Graph lowered = run_passes(graph, setting);
  const Fusion fusion = fuse(lowered, setting.target);
  Plan plan = schedule(lowered, fusion, setting.target, setting.options);
  // A phase that two kernels share goes through memory, which can cost more than computing it in each.
  if (const auto copied = setting.options.fuse ? copy_shared_phases(lowered, fusion) : std::nullopt) {
    Plan apart = schedule(*copied, fuse(*copied, setting.target), setting.target, setting.options);
    if (cost_of(apart) < cost_of(plan)) plan = std::move(apart);
  }
  lay_out_memory(plan);
  for (Step& step : plan.steps) {
    if (const auto* fft = std::get_if<LibraryFft>(&step.work))
      step.reason = why_library(lengths_of(*fft), setting.target, setting.transforms());
  }
  return plan;
}

std::optional<Plan> plan_tiles(const Graph& graph, const Setting& setting, std::int64_t bytes) {
  auto tile = tile_for_cache(graph, setting.target, bytes);
  if (!tile) return std::nullopt;
  Plan plan = plan_whole(tile->first, setting);
  plan.tiles = std::move(tile->second);
  return plan;
}

}  // namespace

Plan make_plan(const Graph& graph, const Target& target, const PlanOptions& options) {
  const Setting setting{target, options};
  Plan plan = plan_whole(graph, setting);
  if (!target.repeats_steps_on_tiles || !options.fuse || !options.tiles || reused_bytes(plan) < target.cache_bytes)
    return plan;
  const Graph shaped = shape_loops(graph, target, options);
  if (auto small = target.lag_of_tiles != nullptr ? plan_tiles(shaped, setting, Tiles::best_bytes_at_once(target))
                                                  : std::nullopt) {
    Tiles& tiles = *small->tiles;
    tiles.lag = target.lag_of_tiles(*small);
    // A lane is free again one lag after its tile's last step.
    tiles.lanes = tiles.lag * static_cast<int>(tiled_steps(*small).size());
    if (tiles.lag > 0) return std::move(*small);
  }
  return plan_tiles(shaped, setting, Tiles::best_bytes(target)).value_or(std::move(plan));
}

Plan plan_body(const Graph& graph, Graph body, const Target& target, const PlanOptions& options) {
  body.stages = graph.stages;
  return make_plan(body, target, options);
}

std::vector<std::string_view> pass_names() {
  std::vector<std::string_view> names;
  names.reserve(passes.size());
  for (const Pass& pass : passes) names.push_back(pass.name);
  return names;
}

std::string print_after(const Graph& graph, const Target& target, const PlanOptions& options, std::string_view pass) {
  if (pass.empty()) return to_string(graph);
  if (!contains(pass_names(), pass)) {
    std::string names;
    for (const std::string_view name : pass_names()) names += (names.empty() ? "" : ", ") + std::string(name);
    reject("there is no pass '" + std::string(pass) + "'", "the passes are " + names);
  }
  return to_string(run_passes(graph, {target, options}, pass));
}

std::vector<PlanOptions> plan_candidates(const Target& target) {
  std::vector<PlanOptions> candidates{{}, {true, Transforms::generated}, {true, Transforms::library}};
  if (target.repeats_steps_on_tiles) candidates.push_back({.tiles = false});
  return candidates;
}

}  // namespace wavefuse::core
