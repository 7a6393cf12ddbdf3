// Documents stages from their plugins' own declarations.
#include <fmt/core.h>

#include "common.hpp"
#include "registry/arguments.hpp"

namespace wavefuse::cli {
namespace {

bool has_flag(const wf_param& param, std::uint32_t flag) { return (param.flags & flag) != 0; }

std::string first_sentence(std::string_view doc) {
  doc = doc.substr(0, doc.find('\n'));
  const std::size_t end = doc.find(". ");
  return std::string(end == std::string_view::npos ? doc : doc.substr(0, end + 1));
}

std::string accepted(const wf_param& param) {
  const std::string choices = core::joined(core::choices_of(param));
  if (param.type == WF_PARAM_TEXT && !choices.empty()) return choices;
  std::string text(core::type_name(param));
  if (std::isfinite(param.minimum)) text += fmt::format(" from {}", param.minimum);
  if (std::isfinite(param.maximum)) text += fmt::format(" up to {}", param.maximum);
  return choices.empty() ? text : fmt::format("{}: {}", text, choices);
}

std::string default_text(const wf_param& param) {
  return has_flag(param, WF_PARAM_REQUIRED) ? "required" : core::to_string(param.fallback);
}

std::string inputs_text(const wf_stage& stage) {
  if (stage.max_inputs < 0) return fmt::format("{} or more inputs", stage.min_inputs);
  if (stage.min_inputs != stage.max_inputs) return fmt::format("{} to {} inputs", stage.min_inputs, stage.max_inputs);
  return fmt::format("{} input{}", stage.min_inputs, stage.min_inputs == 1 ? "" : "s");
}

Json stage_json(const core::StageInfo& stage) {
  Json params = Json::array();
  for (const wf_param& param : stage.params) {
    params.push_back({{"name", param.name},
                      {"doc", param.doc},
                      {"type", core::type_name(param)},
                      {"default", core::to_string(param.fallback)},
                      {"required", has_flag(param, WF_PARAM_REQUIRED)},
                      {"primary", has_flag(param, WF_PARAM_PRIMARY)},
                      {"choices", core::choices_of(param)}});
  }
  return {{"name", stage.table.name},
          {"doc", stage.table.doc},
          {"min_inputs", stage.table.min_inputs},
          {"max_inputs", stage.table.max_inputs < 0 ? Json() : Json(stage.table.max_inputs)},
          {"params", params},
          {"plugin", stage.file}};
}

void print_stage(const core::StageInfo& stage) {
  fmt::print("{}: {}\nIt takes {}.\n", stage.table.name, stage.table.doc, inputs_text(stage.table));
  for (const wf_param& param : stage.params) {
    const std::string fallback = default_text(param);
    fmt::print("\n  {} ({}{}{})\n      {}\n", param.name, accepted(param),
               fallback.empty()                     ? ""
               : has_flag(param, WF_PARAM_REQUIRED) ? "; "
                                                    : "; default ",
               fallback, param.doc);
    if (has_flag(param, WF_PARAM_PRIMARY)) fmt::print("      '{}: VALUE' sets it.\n", stage.table.name);
  }
  fmt::print("\nFrom {}\n", stage.file);
}

std::string table_cell(std::string_view text) {
  std::string cell;
  for (const char letter : text) {
    if (letter == '|' || letter == '*') cell += '\\';
    cell += letter == '\n' ? ' ' : letter;
  }
  return cell;
}

void print_markdown(const core::StageInfo& stage) {
  const bool one_input = stage.table.min_inputs == 1 && stage.table.max_inputs == 1;
  fmt::print("\n## {}\n\n{}{}\n", stage.table.name, table_cell(stage.table.doc),
             one_input ? "" : fmt::format(" Takes {}.", inputs_text(stage.table)));
  if (!stage.params.empty()) fmt::print("\n| Parameter | Takes | Default | Meaning |\n|---|---|---|---|\n");
  for (const wf_param& param : stage.params) {
    fmt::print("| {0}`{1}`{0} | {2} | {3} | {4} |\n", has_flag(param, WF_PARAM_PRIMARY) ? "**" : "", param.name,
               accepted(param), table_cell(default_text(param)), table_cell(param.doc));
  }
}

}  // namespace

int stages(const Options& options) {
  const core::Registry registry = load_registry(options);
  const bool all = options.subject.empty();
  std::vector<const core::StageInfo*> chosen;
  for (const auto& each : registry.stages()) chosen.push_back(&each.second);
  if (!all) chosen = {&registry.stage(options.subject)};

  if (options.json) {
    Json list = Json::array();
    for (const core::StageInfo* stage : chosen) list.push_back(stage_json(*stage));
    print_json(all ? list : list.front());
  } else if (options.markdown) {
    fmt::print(
        "# Stages\n\nThis page is the output of `wavefuse stages --markdown`. Every stage also takes `in` and `as`, "
        "and "
        "`stage: value` sets\nthe parameter shown in bold. See [configs](config.md).\n");
    for (const core::StageInfo* stage : chosen) print_markdown(*stage);
  } else if (all) {
    std::vector<std::vector<std::string>> rows;
    for (const core::StageInfo* stage : chosen) rows.push_back({stage->table.name, first_sentence(stage->table.doc)});
    print_table(rows);
  } else {
    print_stage(*chosen.front());
  }
  return 0;
}

}  // namespace wavefuse::cli
