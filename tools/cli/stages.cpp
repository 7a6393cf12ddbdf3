// Documents stages from their plugins' own declarations.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common.hpp"

namespace wavefuse::cli {
namespace {

std::string first_sentence(std::string_view doc) {
  doc = doc.substr(0, doc.find('\n'));
  const std::size_t end = doc.find(". ");
  return std::string(end == std::string_view::npos ? doc : doc.substr(0, end + 1));
}

std::string accepted(const Json& param) {
  std::string choices = fmt::to_string(fmt::join(param["choices"].get<std::vector<std::string>>(), ", "));
  std::string type = param["type"];
  if (type == "a word" && !choices.empty()) return choices;
  if (param.contains("minimum")) type += fmt::format(" from {}", param["minimum"].get<double>());
  if (param.contains("maximum")) type += fmt::format(" up to {}", param["maximum"].get<double>());
  return choices.empty() ? type : fmt::format("{}: {}", type, choices);
}

std::string default_text(const Json& param) { return param["required"] ? "required" : text(param["default"]); }

std::string inputs_text(const Json& stage) {
  const int least = stage["min_inputs"];
  if (stage["max_inputs"].is_null()) return fmt::format("{} or more inputs", least);
  if (stage["max_inputs"] != least) return fmt::format("{} to {} inputs", least, stage["max_inputs"].get<int>());
  return fmt::format("{} input{}", least, least == 1 ? "" : "s");
}

void print_stage(const Json& stage) {
  fmt::print("{}: {}\nIt takes {}.\n", text(stage["name"]), text(stage["doc"]), inputs_text(stage));
  for (const Json& param : stage["params"]) {
    const std::string fallback = default_text(param);
    const char* const before = fallback.empty() ? "" : param["required"] ? "; " : "; default ";
    fmt::print("\n  {} ({}{}{})\n      {}\n", text(param["name"]), accepted(param), before, fallback,
               text(param["doc"]));
    if (param["primary"]) fmt::print("      '{}: VALUE' sets it.\n", text(stage["name"]));
  }
  fmt::print("\nFrom {}\n", text(stage["plugin"]));
}

void print_list(const Json& stages) {
  Rows rows;
  for (const Json& stage : stages) rows.push_back({stage["name"], first_sentence(text(stage["doc"]))});
  print_table(rows);
}

std::string table_cell(std::string_view words) {
  std::string cell;
  for (const char letter : words) {
    if (letter == '|' || letter == '*') cell += '\\';
    cell += letter == '\n' ? ' ' : letter;
  }
  return cell;
}

void print_section(const Json& stage) {
  const bool one_input = stage["min_inputs"] == 1 && stage["max_inputs"] == 1;
  fmt::print("\n## {}\n\n{}{}\n", text(stage["name"]), table_cell(text(stage["doc"])),
             one_input ? "" : fmt::format(" Takes {}.", inputs_text(stage)));
  if (!stage["params"].empty()) fmt::print("\n| Parameter | Takes | Default | Meaning |\n|---|---|---|---|\n");
  for (const Json& param : stage["params"]) {
    fmt::print("| {0}`{1}`{0} | {2} | {3} | {4} |\n", param["primary"] ? "**" : "", text(param["name"]),
               accepted(param), table_cell(default_text(param)), table_cell(text(param["doc"])));
  }
}

void print_markdown(const Json& stages) {
  fmt::print(
      "# Stages\n\nThis page is the output of `wavefuse stages --markdown`. Every stage also takes `in` and `as`, "
      "and `stage: value` sets\nthe parameter shown in bold. See [configs](config.md).\n");
  if (!stages.is_array()) return print_section(stages);
  for (const Json& stage : stages) print_section(stage);
}

}  // namespace

int stages(const Arguments& arguments) {
  const auto print = [](const Json& json) { json.is_array() ? print_list(json) : print_stage(json); };
  return show(describe_stages(arguments.subject, options_of(arguments)), arguments,
              arguments.markdown ? print_markdown : +print);
}

int schema(const Arguments& arguments) {
  fmt::print("{}\n", config_schema(options_of(arguments)));
  return 0;
}

}  // namespace wavefuse::cli
