#include "runtime/job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "registry/build_stages.hpp"
#include "runtime/generated.hpp"
#include "runtime/layout.hpp"

namespace wavefuse::core {
namespace {

Warn without_repeats(const Warn& warn) {
  struct Seen {
    std::mutex mutex;
    std::set<std::string> warnings;
  };
  constexpr std::size_t most_remembered = 1000;
  return [warn, seen = std::make_shared<Seen>()](const std::string& message, const Location& location) {
    {
      const std::lock_guard lock(seen->mutex);
      if (seen->warnings.size() == most_remembered) seen->warnings.clear();
      if (!seen->warnings.insert(format_warning(message, location)).second) return;
    }
    warn(message, location);
  };
}

std::vector<PluginPath> plugin_paths(const Config& config, const std::vector<std::string>& more) {
  std::vector<PluginPath> paths;
  for (const Yaml& path : config.plugins) paths.push_back({path.text, path.location()});
  for (const std::string& path : more) paths.push_back({path, {}});
  return paths;
}

template <class Entry, class Given>
void check_entries_exist(const std::vector<Entry>& entries, const Given& given, std::string_view what) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) names.push_back(entry.name);
  for (const auto& each : given) {
    if (std::find(names.begin(), names.end(), each.first) != names.end()) continue;
    reject(fmt::format("the config has no {} named '{}'", what, each.first), suggest(each.first, names));
  }
}

bool is_open(const InputSource& source) {
  return source.layout.rank > 0 && source.layout.shape[source.layout.order[0]] < 0;
}

}  // namespace

Recipe::Recipe(Config config, const std::vector<std::string>& plugins, const Warn& warn)
    : config(std::move(config)),
      warn(without_repeats(warn)),
      registry(plugin_paths(this->config, plugins), this->warn) {}

void Recipe::check_names(ErrorCollector errors) const {
  Graph graph;
  Builder builder(graph);
  Scope scope(builder, config.params);
  for (const InputEntry& entry : config.inputs) scope.define(entry.name, failed_value);
  build_stages(config, registry, graph, scope, warn, errors);
  errors.throw_if_any();
}

Job::Job(std::shared_ptr<const Recipe> recipe, Replacements replacements)
    : recipe_(std::move(recipe)), replacements_(std::move(replacements)) {
  const Config& config = recipe_->config;
  check_entries_exist(config.inputs, replacements_.inputs, "input");
  check_entries_exist(config.outputs, replacements_.outputs, "output");

  Graph shapes;
  Builder builder(shapes);
  Scope earlier(builder, config.params);
  ErrorCollector errors;
  int pipes = 0;
  for (const InputEntry& entry : config.inputs) {
    NodeId value = failed_value;
    const auto position = static_cast<int>(&entry - config.inputs.data());
    try {
      errors.attempt(entry.location, [&] {
        InputSource source =
            open_source(entry, replacements_.inputs[entry.name], position, earlier, recipe_->registry, recipe_->warn);
        if (source.origin == "-" && ++pipes > 1) reject("only one input can read standard input");
        value = placeholder(builder, logical_shape(source.layout), source.axes);
        sources_.push_back(std::move(source));
      });
    } catch (const AlreadyReported&) {  // it asked for a failed input's size
    }
    earlier.define(entry.name, value);
  }
  if (sources_.size() < config.inputs.size()) recipe_->check_names(errors);
}

bool Job::has_open_length() const { return std::any_of(sources_.begin(), sources_.end(), is_open); }

bool Job::writes_standard_output() const {
  const auto& outputs = recipe_->config.outputs;
  return std::any_of(outputs.begin(), outputs.end(),
                     [&](const OutputEntry& output) { return is_standard_output(destination(output).path); });
}

Description Job::describe(const DescribeOptions& options) const {
  Description description;
  Graph& graph = description.graph;
  Builder builder(graph, options.widen);
  Scope scope(builder, recipe_->config.params);
  ErrorCollector errors;
  for (const InputSource& source : sources_) {
    const auto given = options.shapes.find(static_cast<int>(description.inputs.size()));
    const Shape shape = given != options.shapes.end() ? given->second : logical_shape(source.layout);
    begin_stage(graph, builder, "read " + source.name, source.location);
    NodeId& value = description.inputs.emplace_back(failed_value);
    errors.attempt(source.location, [&] { value = add_source(builder, source, shape); });
    scope.define(source.name, value);
  }
  BuiltValues built = build_stages(recipe_->config, recipe_->registry, graph, scope, recipe_->warn, errors);
  description.stages = std::move(built.stages);
  description.outputs = std::move(built.outputs);
  if (options.sinks) {
    add_sinks(description, options, builder, errors);
  } else {
    graph.outputs = description.outputs;
  }
  errors.throw_if_any();
  return description;
}

FileSpec Job::destination(const OutputEntry& output) const {
  const auto given = replacements_.outputs.find(output.name);
  const FileSpec own{output.file.text, output.name, output.select.text, output.format.text};
  return given == replacements_.outputs.end() ? own : replacing(given->second, own);
}

void Job::add_sinks(Description& description, const DescribeOptions& options, Builder& builder,
                    ErrorCollector& errors) const {
  std::map<std::string, std::string> writers;
  const auto& outputs = recipe_->config.outputs;
  for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
    const OutputEntry& output = outputs[slot];
    if (description.outputs[slot] == failed_value) continue;
    const Node value = builder[description.outputs[slot]];
    const bool own_file = output.file && !replacements_.outputs.contains(output.name);
    errors.attempt(own_file ? output.file.location() : output.location, [&] {
      wf_layout layout = plain_layout(value.dtype, value.shape);
      layout.quantity = value.quantity;
      auto leading = std::find(layout.shape, layout.shape + layout.rank, -1) - layout.shape;
      if (const auto asked = options.leading_axes.find(static_cast<int>(slot)); asked != options.leading_axes.end()) {
        leading = asked->second;
      }
      if (leading < layout.rank) std::rotate(layout.order, layout.order + leading, layout.order + leading + 1);

      std::unique_ptr<FileWriter> file;
      if (const FileSpec spec = destination(output); !spec.path.empty()) {
        const auto [other, fresh] =
            writers.emplace(is_standard_output(spec.path) ? "-" : real_path(spec.path), spec.name);
        if (!fresh && spec.path != "/dev/null") {
          reject(fmt::format("the outputs '{}' and '{}' both go to '{}'", other->second, spec.name, spec.path));
        }
        file = std::make_unique<FileWriter>(recipe_->registry, spec, layout, value.axes, recipe_->warn);
      }
      const OutputSink& sink =
          description.sinks.emplace_back(output.name, value, layout, std::move(file), output.print, recipe_->warn);
      begin_stage(description.graph, builder, "write " + output.name, output.location);
      builder.output(sink.arrange(builder, description.outputs[slot]));
    });
  }
}

}  // namespace wavefuse::core
