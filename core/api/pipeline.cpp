#include <algorithm>
#include <cstdio>

#include "state.hpp"

namespace wavefuse {
namespace {

static_assert(static_cast<int>(DType::complex128) == WF_COMPLEX128 && static_cast<int>(DType::uint8) == WF_UINT8);

constexpr std::size_t kept_plans = 16;

std::shared_ptr<Pipeline::State> new_state(std::shared_ptr<const core::Recipe> recipe, const Options& options) {
  auto state = std::make_shared<Pipeline::State>();
  state->recipe = std::move(recipe);
  state->options = options;
  state->choice = core::parse_device(options.device);
  return state;
}

std::shared_ptr<Pipeline::State> load(core::Config config, const Options& options) {
  const auto warn = [report = options.warn](const std::string& message, const core::Location& location) {
    const std::string text = core::format_warning(message, location);
    if (report) return report(text);
    std::fprintf(stderr, "%s\n", text.c_str());
  };
  auto recipe = std::make_shared<const core::Recipe>(std::move(config), options.plugins, warn);
  recipe->check_names();
  return new_state(std::move(recipe), options);
}

// Arrays that lie in memory in the same way get the same spec, and so share a plan.
core::ArraySpec spec_of(const ArrayType& type) {
  if (static_cast<int>(type.dtype) >= core::dtype_count) core::reject("an array's dtype is not a DType");
  core::ArraySpec spec{static_cast<core::DType>(type.dtype), type.shape, type.strides};
  if (spec.strides.empty() || spec.strides.size() != spec.sizes.size()) return spec;
  const core::Sizes dense = core::dense_strides(spec.sizes);
  for (std::size_t axis = 0; axis < dense.size(); ++axis) {
    if (spec.sizes[axis] == 1) spec.strides[axis] = dense[axis];
  }
  if (spec.strides == dense || core::element_count(spec.sizes) == 0) spec.strides.clear();
  return spec;
}

template <class Entry>
std::vector<std::string> names_of(const std::vector<Entry>& entries) {
  std::vector<std::string> names(entries.size());
  std::transform(entries.begin(), entries.end(), names.begin(), [](const Entry& entry) { return entry.name; });
  return names;
}

}  // namespace

std::size_t size_of(DType dtype) { return core::size_of(static_cast<core::DType>(dtype)); }
std::string_view name_of(DType dtype) { return core::name_of(static_cast<core::DType>(dtype)); }
std::string_view version() { return WAVEFUSE_VERSION; }

Error::Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

Pipeline::Pipeline(const std::string& config_path, const Options& options)
    : state_(translating_errors([&] { return load(core::load_config(config_path, options.params), options); })) {}

Pipeline Pipeline::from_text(std::string_view yaml, const Options& options) {
  return Pipeline(
      translating_errors([&] { return load(core::parse_config(yaml, "<text>", options.params), options); }));
}

std::vector<std::string> Pipeline::input_names() const { return names_of(state_->recipe->config.inputs); }
std::vector<std::string> Pipeline::output_names() const { return names_of(state_->recipe->config.outputs); }

Pipeline Pipeline::on(const std::string& device) const {
  Options options = state_->options;
  options.device = device;
  return Pipeline(translating_errors([&] { return new_state(state_->recipe, options); }));
}

Plan Pipeline::plan(const std::map<std::string, ArrayType>& inputs) const {
  return translating_errors([&] {
    std::map<std::string, core::ArraySpec> key;
    for (const auto& [name, type] : inputs) key.emplace(name, spec_of(type));

    State& state = *state_;
    const std::lock_guard lock(state.mutex);
    auto& plans = state.plans;
    const auto found = std::find_if(plans.begin(), plans.end(), [&](const auto& each) { return each.first == key; });
    if (found != plans.end()) {
      plans.splice(plans.begin(), plans, found);
      return found->second;
    }

    core::Replacements replacements;
    for (const auto& [name, spec] : key) replacements.inputs[name].array = spec;
    core::Job job(state.recipe, std::move(replacements));
    if (job.has_open_length()) core::reject("only the command can read a pipe", "pass an array for that input");
    const Options& options = state.options;
    if (!state.device) {
      state.device = core::open_device(state.choice, options.threads);
      warn_of_library_clash(state.device->info(), state.recipe->warn);
    }
    if (plans.size() == kept_plans) plans.pop_back();
    const core::ExecuteOptions settings{.fuse = !options.no_fuse, .tune = options.tune, .measure = options.measure};
    const Plan plan(std::make_shared<Plan::State>(std::move(job), state.device, settings));
    return plans.emplace_front(std::move(key), plan).second;
  });
}

}  // namespace wavefuse
