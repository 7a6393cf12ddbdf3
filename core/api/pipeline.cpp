#include <algorithm>
#include <array>
#include <cstdio>

#include "frontend/config/text.hpp"
#include "report/report.hpp"
#include "state.hpp"

namespace wavefuse {
namespace {

// The public header includes no other, so it spells the dtypes out. This holds it to the table.
#define WAVEFUSE_ROW(constant, name, Part, parts) static_assert(static_cast<int>(DType::name) == (constant));
WF_DTYPES(WAVEFUSE_ROW)
#undef WAVEFUSE_ROW

// The rest follow those, in the order of core::Coding.
constexpr std::array<std::string_view, 3> coded_names{"float16", "bfloat16", "uint64"};
static_assert(static_cast<int>(DType::float16) == core::dtype_count);

core::Coding coding_of(DType dtype) {
  return static_cast<core::Coding>(std::max(static_cast<int>(dtype) - core::dtype_count + 1, 0));
}

core::DType buffer_type(DType dtype) {
  return coding_of(dtype) == core::Coding::plain ? static_cast<core::DType>(dtype) : carrier_of(coding_of(dtype));
}

std::shared_ptr<Pipeline::State> new_state(std::shared_ptr<const core::Recipe> recipe, const Options& options) {
  auto state = std::make_shared<Pipeline::State>();
  state->recipe = std::move(recipe);
  state->options = options;
  state->choice = core::parse_device(options.device);
  return state;
}

std::shared_ptr<Pipeline::State> load(std::string bytes, const std::string& path, const Options& options) {
  auto recipe = std::make_shared<const core::Recipe>(core::ConfigText{std::move(bytes), path, options.params},
                                                     options.plugins, warnings_to(options));
  recipe->check_names();
  return new_state(std::move(recipe), options);
}

template <class Entry>
std::vector<std::string> names_of(const std::vector<Entry>& entries) {
  std::vector<std::string> names(entries.size());
  std::transform(entries.begin(), entries.end(), names.begin(), [](const Entry& entry) { return entry.name; });
  return names;
}

Specs specs_of(const std::map<std::string, ArrayType>& types) {
  Specs specs;
  for (const auto& [name, type] : types) specs.emplace(name, spec_of(type));
  return specs;
}

core::Job job_on_arrays(const Pipeline::State& state, const Specs& inputs) {
  core::Replacements replacements;
  for (const auto& [name, spec] : inputs) replacements.inputs[name].array = spec;
  for (const core::OutputEntry& output : state.recipe->config.outputs) replacements.kept.insert(output.name);
  core::Job job(state.recipe, std::move(replacements));
  if (job.has_open_length()) {
    core::reject("only the command can read a pipe", "pass an array for that input, or in C++ use a Job");
  }
  return job;
}

std::shared_ptr<Plan::State> plan_for(Pipeline::State& state, const PlanKey& key) {
  const std::lock_guard lock(state.mutex);
  if (const auto* kept = state.plans.find(key)) return *kept;
  core::Job job = job_on_arrays(state, key.inputs);
  if (!state.device) state.device = core::open_device(state.choice, state.options.threads, state.recipe->warn);
  return state.plans.add(key, [&] {
    return std::make_shared<Plan::State>(std::move(job), key, state.device, execute_options(state.options));
  });
}

}  // namespace

DType public_type(core::DType dtype, core::Coding coding) {
  return static_cast<DType>(coding == core::Coding::plain ? static_cast<int>(dtype)
                                                          : core::dtype_count + static_cast<int>(coding) - 1);
}

core::ArraySpec spec_of(const ArrayType& type) {
  if (type.dtype > DType::uint64) core::reject("an array's dtype is not a DType");
  core::ArraySpec spec{buffer_type(type.dtype), type.shape, type.strides, coding_of(type.dtype)};
  if (spec.strides.empty() || spec.strides.size() != spec.sizes.size()) return spec;
  const core::Sizes dense = core::dense_strides(spec.sizes);
  for (std::size_t axis = 0; axis < dense.size(); ++axis) {
    if (spec.sizes[axis] == 1) spec.strides[axis] = dense[axis];
  }
  if (spec.strides == dense || core::element_count(spec.sizes) == 0) spec.strides.clear();
  return spec;
}

std::vector<AxisInfo> public_axes(const std::vector<core::Axis>& axes) {
  std::vector<AxisInfo> result;
  result.reserve(axes.size());
  for (const core::Axis& axis : axes) {
    result.push_back({axis.step, axis.origin, axis.unit, axis.frequency != 0, axis.wrap, axis.period});
  }
  return result;
}

core::Warn warnings_to(const Options& options) {
  return [report = options.warn](const std::string& message, const core::Location& location) {
    const std::string text = core::format_warning(message, location);
    if (report) return report(text);
    std::fprintf(stderr, "%s\n", text.c_str());
  };
}

core::ExecuteOptions execute_options(const Options& options) {
  return {.fuse = !options.no_fuse, .tune = options.tune, .measure = options.measure};
}

std::size_t size_of(DType dtype) { return core::size_of(buffer_type(dtype)); }
std::string_view name_of(DType dtype) {
  const int coded = static_cast<int>(dtype) - core::dtype_count;
  return coded < 0 ? core::name_of(buffer_type(dtype)) : coded_names.at(coded);
}
std::string_view version() { return WAVEFUSE_VERSION; }

Error::Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

Pipeline::Pipeline(const std::string& config_path, const Options& options)
    : state_(translating_errors([&] { return load(core::read_config_bytes(config_path), config_path, options); })) {}

Pipeline Pipeline::from_text(std::string_view yaml, const Options& options) {
  return Pipeline(translating_errors([&] { return load(std::string(yaml), text_config_name, options); }));
}

std::vector<std::string> Pipeline::input_names() const { return names_of(state_->recipe->config.inputs); }
std::vector<std::string> Pipeline::output_names() const { return names_of(state_->recipe->config.outputs); }

Pipeline Pipeline::on(const std::string& device) const {
  Options options = state_->options;
  options.device = device;
  return Pipeline(translating_errors([&] { return new_state(state_->recipe, options); }));
}

Pipeline Pipeline::with_params(const std::map<std::string, std::string>& params) const {
  return Pipeline(translating_errors([&] {
    auto recipe = std::make_shared<const core::Recipe>(*state_->recipe, params);
    recipe->check_names();
    auto state = new_state(std::move(recipe), state_->options);
    const std::lock_guard lock(state_->mutex);
    state->device = state_->device;
    return state;
  }));
}

std::vector<Port> Pipeline::outputs(const std::map<std::string, ArrayType>& inputs) const {
  return translating_errors([&] {
    const core::Job job = job_on_arrays(*state_, specs_of(inputs));
    return output_ports(job, job.describe({.sinks = false}).graph);
  });
}

std::string Pipeline::explain(const std::map<std::string, ArrayType>& inputs) const {
  return translating_errors([&] {
    const Options& options = state_->options;
    const core::RunOptions settings{
        .device = state_->choice, .threads = options.threads, .execute = execute_options(options)};
    return core::whole_run_report(job_on_arrays(*state_, specs_of(inputs)), settings);
  });
}

Plan Pipeline::plan(const std::map<std::string, ArrayType>& inputs) const {
  return translating_errors([&] { return Plan(plan_for(*state_, {specs_of(inputs)})); });
}

Plan Pipeline::plan_gradients(const std::map<std::string, ArrayType>& inputs,
                              const std::map<std::string, ArrayType>& gradients,
                              const std::vector<std::string>& wanted) const {
  return translating_errors([&] {
    if (wanted.empty()) core::reject("no input's gradient is wanted");
    return Plan(plan_for(*state_, {specs_of(inputs), specs_of(gradients), wanted}));
  });
}

}  // namespace wavefuse
