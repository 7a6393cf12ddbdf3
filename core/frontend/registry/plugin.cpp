#include "frontend/registry/plugin.hpp"

#include <fmt/core.h>

#include <optional>
#include <set>

#include "frontend/registry/library.hpp"
#include "ir/error.hpp"

namespace wavefuse::core {
namespace {

constexpr int most_results = 1024;

template <class Struct>
std::vector<Struct> named_list(const Struct* const* list, std::int32_t count, std::string_view what) {
  std::vector<Struct> result;
  std::set<std::string_view> names;
  for (std::int32_t i = 0; i < count; ++i) {
    if (list == nullptr || list[i] == nullptr) reject(fmt::format("its list of {}s holds a null pointer", what));
    Struct& item = result.emplace_back(grown(*list[i]));
    if (item.name == nullptr || *item.name == 0)
      reject(fmt::format("a {} has no name, or its `size` is not set", what));
    if (!names.insert(item.name).second) reject(fmt::format("it declares the {} '{}' twice", what, item.name));
    if (item.doc == nullptr) item.doc = "";
  }
  return result;
}

std::vector<std::string> word_list(const char* const* words, std::int32_t count, std::string_view owner) {
  if (count > 0 && (words == nullptr || std::count(words, words + count, nullptr) != 0)) {
    reject(fmt::format("a list of words in '{}' holds a null pointer", owner));
  }
  return {words, words + std::max(count, 0)};
}

std::vector<wf_param> checked_params(const wf_stage& stage) {
  if (stage.build == nullptr) reject(fmt::format("the stage '{}' has no `build` function", stage.name));
  std::vector<wf_param> params = named_list(stage.params, stage.param_count, "parameter");
  for (const wf_param& param : params) {
    const std::string_view name = param.name;
    if (name == "in" || name == "as") reject(fmt::format("'{}' cannot name a parameter of '{}'", name, stage.name));
    if (param.type < WF_PARAM_BOOL || param.type > WF_PARAM_ANY) {
      reject(fmt::format("the parameter '{}' of '{}' has the unknown type {}", name, stage.name, param.type));
    }
    word_list(param.choices, param.choice_count, name);
  }
  return params;
}

void check_functions(const wf_format& format) {
  const bool reads = format.read != nullptr && format.close != nullptr;
  const bool writes =
      format.create != nullptr && format.append != nullptr && format.commit != nullptr && format.abort != nullptr;
  if ((format.open != nullptr && !reads) || (format.negotiate != nullptr && !writes)) {
    reject(fmt::format("the format '{}' has only some of the functions for reading or writing", format.name));
  }
}

// Nothing if the stage or format does not offer it.
template <class Table, class Owner>
std::optional<Table> extension_of(const Owner& owner, const char* name) {
  try {
    const void* table = owner.extension != nullptr ? owner.extension(name) : nullptr;
    return table != nullptr ? std::optional(grown(*static_cast<const Table*>(table))) : std::nullopt;
  } catch (...) {
    reject(escaped_exception());
  }
}

wf_stage_results checked_results(const wf_stage& stage) {
  const auto results = extension_of<wf_stage_results>(stage, WF_STAGE_RESULTS);
  if (!results) return {sizeof(wf_stage_results), 1, stage.build};
  if (results->count < 1 || results->count > most_results || results->build == nullptr) {
    reject(fmt::format("the extension '{}' of '{}' needs its `size`, a `build` function, and a `count` from 1 to {}",
                       WF_STAGE_RESULTS, stage.name, most_results));
  }
  return *results;
}

wf_plugin entry_table(const Library& library) {
  if (library.entry == nullptr) {
    reject("it is not a wavefuse plugin: it does not export 'wavefuse_plugin'",
           "a C++ plugin needs one WAVEFUSE_PLUGIN(...) line");
  }
  const wf_plugin* table = nullptr;
  try {
    table = reinterpret_cast<decltype(&wavefuse_plugin)>(library.entry)();
  } catch (...) {
    reject(escaped_exception());
  }
  if (table == nullptr) reject("its 'wavefuse_plugin' returned null");
  const wf_plugin plugin = grown(*table);
  if (plugin.abi_version == 0) reject("its `size` or `abi_version` is not set");
  if (plugin.abi_version > WF_ABI_VERSION) {
    reject(fmt::format("it needs ABI version {}, and this wavefuse has version {}", plugin.abi_version, WF_ABI_VERSION),
           "update wavefuse, or rebuild the plugin against this one");
  }
  return plugin;
}

}  // namespace

Plugin load_plugin(const std::string& path, bool built_in) {
  const Library library = open_library(path, "wavefuse_plugin", built_in);
  const wf_plugin table = entry_table(library);
  Plugin plugin;
  for (const wf_stage& stage : named_list(table.stages, table.stage_count, "stage")) {
    const bool first_release = table.stages[plugin.stages.size()]->size <= offsetof(wf_stage, extension);
    plugin.stages.push_back(
        {stage, checked_params(stage), path, library.handle, checked_results(stage), built_in, first_release});
  }
  for (const wf_format& format : named_list(table.formats, table.format_count, "format")) {
    check_functions(format);
    plugin.formats.push_back({format, word_list(format.extensions, format.extension_count, format.name), path,
                              library.handle,
                              extension_of<wf_format_cancel>(format, WF_FORMAT_CANCEL).value_or(wf_format_cancel{})});
  }
  return plugin;
}

std::string escaped_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    return fmt::format("it threw an exception: {}", error.what());
  } catch (...) {
    return "it threw an exception";
  }
}

}  // namespace wavefuse::core
