#include <fmt/core.h>

#include "common.hpp"
#include "runtime/layout.hpp"

namespace wavefuse::cli {
namespace {

void describe_opened(const core::FileReader& file, Json& json, std::vector<std::vector<std::string>>& rows) {
  const wf_layout& layout = file.layout();
  const core::Shape shape = core::logical_shape(layout);
  const std::string_view stored = name_of(static_cast<core::DType>(layout.dtype));
  json.update(array_json(core::logical_dtype(layout), shape));
  json["stored_dtype"] = stored;
  rows.push_back({"shape:", to_string(shape)});
  rows.push_back({"dtype:", fmt::format("{}{}", name_of(core::logical_dtype(layout)),
                                        layout.scaled != 0 ? fmt::format(", scaled from {}", stored) : "")});
  if (shape.empty() || file.axes().back().stated == 0) return;

  const core::Axis& axis = file.axes().back();
  const auto add = [&](const char* name, double value, std::string_view unit) {
    const std::string text = fmt::format("{:.12g}", value);  // drops the rounding in 1 / (1 / rate)
    json[name] = std::stod(text);
    rows.push_back({fmt::format("{}:", name), fmt::format("{} {}", text, unit)});
  };
  if (std::string_view(axis.unit) != "s") return add("step", axis.step, axis.unit);
  add("rate", 1 / axis.step, "Hz");
  if (shape.back().known()) add("duration", static_cast<double>(shape.back().value()) * axis.step, "s");
  if (axis.centre != 0) add("centre", axis.centre, "Hz");
}

}  // namespace

int info(const Options& options) {
  core::FileSpec spec = core::split_selection(options.subject);
  spec.format = options.format;
  core::FileReader file(load_registry(options), spec, print_warning);
  Json json{{"file", spec.path}, {"format", file.format().table.name}};
  std::vector<std::vector<std::string>> rows{{"file:", spec.path}, {"format:", file.format().table.name}};

  const core::NamedLayouts variables = spec.select.empty() ? file.variables() : core::NamedLayouts();
  if (variables.size() <= 1) {
    file.open();
    describe_opened(file, json, rows);
  }
  std::vector<std::vector<std::string>> listed;
  for (const auto& [name, layout] : variables) {
    json["variables"][name] = array_json(core::logical_dtype(layout), core::logical_shape(layout));
    listed.push_back({name, array_text(core::logical_dtype(layout), core::logical_shape(layout))});
  }
  if (options.json) {
    print_json(json);
    return 0;
  }
  if (!listed.empty())
    rows.push_back({"variables:", variables.size() > 1 ? "choose one with 'select', or as FILE#NAME" : ""});
  print_table(rows);
  print_table(listed, "  ");
  return 0;
}

}  // namespace wavefuse::cli
