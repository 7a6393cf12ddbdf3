#include "io/job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/entries/build_stages.hpp"
#include "io/generated.hpp"
#include "io/samples/layout.hpp"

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

template <class Given>
std::set<std::string> keys_of(const std::map<std::string, Given>& given) {
  std::set<std::string> keys;
  for (const auto& each : given) keys.insert(each.first);
  return keys;
}

template <class Entry>
void check_entries_exist(const std::vector<Entry>& entries, const std::set<std::string>& given, std::string_view what) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) names.push_back(entry.name);
  for (const auto& each : given) {
    if (!contains(names, each))
      reject(fmt::format("the config has no {} named '{}'", what, each), suggest(each, names));
  }
}

}  // namespace

void check_replaced_entries(const Config& config, const Replacements& replacements) {
  check_entries_exist(config.inputs, keys_of(replacements.inputs), "input");
  check_entries_exist(config.outputs, keys_of(replacements.outputs), "output");
  check_entries_exist(config.outputs, replacements.kept, "output");
}

FileSpec destination_of(const OutputEntry& output, const Replacements& replacements) {
  if (replacements.kept.contains(output.name)) return {{}, output.name};
  const auto given = replacements.outputs.find(output.name);
  FileSpec spec{output.file.text, output.name, output.select.text, output.format.text};
  if (given != replacements.outputs.end()) spec = replacing(given->second, spec);
  constexpr std::string_view mark = "{stem}";
  for (std::size_t at = 0; replacements.stem && (at = spec.path.find(mark, at)) != std::string::npos;
       at += replacements.stem->size()) {
    spec.path.replace(at, mark.size(), *replacements.stem);
  }
  return spec;
}

Recipe::Recipe(Config config, const std::vector<std::string>& plugins, const Warn& warn)
    : config(std::move(config)),
      warn(without_repeats(warn)),
      registry(std::make_shared<Registry>(plugin_paths(this->config, plugins), this->warn)) {}

Recipe::Recipe(ConfigText text, const std::vector<std::string>& plugins, const Warn& warn)
    : Recipe(parse_config(text.bytes, text.path, text.params), plugins, warn) {
  this->text = std::move(text);
}

Recipe::Recipe(const Recipe& earlier, const Overrides& changes)
    : text(earlier.text), warn(earlier.warn), registry(earlier.registry) {
  for (const auto& [name, value] : changes) text.params[name] = value;
  config = parse_config(text.bytes, text.path, text.params);
}

void Recipe::check_names(ErrorCollector errors) const {
  Graph graph;
  Builder builder(graph);
  Scope scope(builder, config.params);
  for (const InputEntry& entry : config.inputs) scope.define(entry.name, failed_value);
  build_stages(config, *registry, graph, scope, warn, errors);
  errors.throw_if_any();
}

Job::Job(std::shared_ptr<const Recipe> recipe, Replacements replacements)
    : recipe_(std::move(recipe)), replacements_(std::move(replacements)) {
  const Config& config = recipe_->config;
  check_replaced_entries(config, replacements_);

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
            open_source(entry, replacements_.inputs[entry.name], position, earlier, *recipe_->registry, recipe_->warn);
        if (source.origin == "-" && ++pipes > 1) reject("only one input can read standard input");
        value = placeholder(builder, logical_shape(source.layout), source.axes);
        sources_.push_back(std::move(source));
      });
    } catch (const AlreadyReported&) {  // it asked for a failed input's size
    }
    earlier.define(entry.name, value);
  }
  if (sources_.size() < config.inputs.size()) recipe_->check_names(errors);
  if (replacements_.duration) limit_duration(sources_, *replacements_.duration);
}

Job Job::with_params(const Overrides& changes, Warn warn) const {
  Replacements replacements = replacements_;
  for (const InputSource& source : sources_) replacements.inputs[source.name].opened = source.file;
  const auto recipe = std::make_shared<Recipe>(*recipe_, changes);
  if (warn) recipe->warn = std::move(warn);
  Job next(recipe, std::move(replacements));
  const auto destinations = [](const Job& job) {
    std::vector<FileSpec> specs;
    for (const OutputEntry& output : job.recipe().config.outputs) specs.push_back(job.destination(output));
    return specs;
  };
  if (destinations(next) != destinations(*this)) reject("an output's file cannot change during a run");
  if (next.sources_.size() != sources_.size()) reject("the inputs cannot change during a run");
  return next;
}

bool Job::has_open_length() const { return std::ranges::any_of(sources_, &InputSource::is_open); }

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
  BuiltValues built =
      build_stages(recipe_->config, *recipe_->registry, graph, scope, recipe_->warn, errors, oscillators_);
  description.oscillators = std::move(built.oscillators.all);
  description.stages = std::move(built.stages);
  description.outputs = std::move(built.outputs);
  if (options.sinks) {
    add_sinks(description, options, builder, errors);
    const std::vector<OutputEntry>& outputs = recipe_->config.outputs;
    for (std::size_t slot = 0; slot < outputs.size() && description.sinks.size() >= outputs.size(); ++slot) {
      if (const Yaml& name = outputs[slot].annotations)
        errors.attempt(name.location(), [&] { add_annotations(description, slot, scope); });
    }
  } else {
    graph.outputs = description.outputs;
  }
  errors.throw_if_any();
  return description;
}

void Job::add_annotations(Description& description, std::size_t slot, const Scope& scope) const {
  const OutputEntry& output = recipe_->config.outputs[slot];
  Builder& builder = scope.builder();
  const NodeId id = scope.find(output.annotations.text, no_value);
  if (id == failed_value) return;
  const Node value = builder[id];
  if (value.rank() != 2 || value.shape[0] != 2 || !is_integer(value.dtype)) {
    reject(fmt::format("annotations are (2, events) indices, but '{}' is {}", output.annotations.text,
                       core::describe(value)),
           "use the result of 'bursts', without 'coords'");
  }
  const FileWriter* file = description.sinks[slot].file();
  if (file == nullptr) return;
  if (!file->can_annotate()) {
    const std::string message = fmt::format("'{}' cannot hold annotations", file->spec().path);
    if (!replacements_.outputs.contains(output.name)) reject(message, "write a SigMF recording");
    return recipe_->warn(message + ", so they are left out", output.annotations.location());
  }
  wf_layout layout = plain_layout(value.dtype, value.shape);
  std::swap(layout.order[0], layout.order[1]);
  OutputSink& sink =
      description.sinks.emplace_back(output.annotations.text, value, layout, nullptr, true, recipe_->warn);
  sink.annotates(slot);
  builder.output(sink.arrange(builder, id));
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
      if (const FileSpec spec = destination(output); !spec.path.empty() && !options.keep) {
        const auto [other, fresh] =
            writers.emplace(is_standard_output(spec.path) ? "-" : real_path(spec.path), spec.name);
        if (!fresh && spec.path != "/dev/null") {
          reject(fmt::format("the outputs '{}' and '{}' both go to '{}'", other->second, spec.name, spec.path));
        }
        file = std::make_unique<FileWriter>(*recipe_->registry, spec, layout, value.axes, recipe_->warn);
      }
      const OutputSink& sink = description.sinks.emplace_back(
          output.name, value, layout, std::move(file),
          output.print || options.keep || replacements_.kept.contains(output.name), recipe_->warn);
      begin_stage(description.graph, builder, "write " + output.name, output.location);
      builder.output(sink.arrange(builder, description.outputs[slot]));
    });
  }
}

}  // namespace wavefuse::core
