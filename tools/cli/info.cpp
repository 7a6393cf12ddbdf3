#include <fmt/core.h>

#include "common.hpp"

namespace wavefuse::cli {
namespace {

void print_file(const Json& json) {
  Rows rows{{"file:", json["file"]}, {"format:", json["format"]}};
  if (json.contains("shape")) {
    rows.push_back({"shape:", shape_text(json["shape"])});
    rows.push_back(
        {"dtype:", text(json["dtype"]) + (json["scaled"] ? ", scaled from " + text(json["stored_dtype"]) : "")});
  }
  const std::string unit = json.value("unit", "");
  for (const auto& [name, its_unit] :
       {std::pair{"step", unit.c_str()}, {"rate", "Hz"}, {"duration", "s"}, {"centre", "Hz"}}) {
    if (!json.contains(name) || json[name].is_null()) continue;
    rows.push_back({fmt::format("{}:", name), fmt::format("{:.12g} {}", json[name].get<double>(), its_unit)});
  }
  const Json variables = json.value("variables", Json::object());
  Rows listed;
  for (const auto& each : variables.items()) {
    listed.push_back({each.key(), text(each.value()["dtype"]) + shape_text(each.value()["shape"])});
  }
  if (!listed.empty())
    rows.push_back({"variables:", listed.size() > 1 ? "choose one with 'select', or as FILE#NAME" : ""});
  print_table(rows);
  print_table(listed, "  ");
}

}  // namespace

int info(const Arguments& arguments) {
  return show(describe_file(arguments.subject, arguments.format, options_of(arguments)), arguments, print_file);
}

}  // namespace wavefuse::cli
