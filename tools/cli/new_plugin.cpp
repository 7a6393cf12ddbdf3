#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "common.hpp"
#include "messages.hpp"

namespace wavefuse::cli {
namespace {

struct TemplateFile {
  std::string_view name;
  std::string_view text;
};
constexpr std::array template_files{
#include "plugin_template.inc"
};

std::string replaced(std::string words, std::string_view mark, const std::string& value) {
  for (std::size_t at = words.find(mark); at != std::string::npos; at = words.find(mark, at + value.size())) {
    words.replace(at, mark.size(), value);
  }
  return words;
}

std::string type_name_for(std::string_view name) {
  std::string type;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] != '_') type += i == 0 || name[i - 1] == '_' ? static_cast<char>(std::toupper(name[i])) : name[i];
  }
  return type + "Stage";
}

void check_plugin_name(const std::string& name, const Json& stages) {
  const auto allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      !std::all_of(name.begin(), name.end(), allowed) || name == "in" || name == "as" || name == "null") {
    refuse(fmt::format("'{}' cannot name a stage", name),
           "use a letter, then letters, digits and underscores, as in soft_clip");
  }
  for (const Json& stage : stages) {
    if (stage["name"] == name) refuse(fmt::format("there is already a stage named '{}'", name));
  }
}

}  // namespace

int new_plugin(const Arguments& arguments) {
  namespace fs = std::filesystem;
  const std::string& name = arguments.subject;
  check_plugin_name(name, Json::parse(describe_stages("", options_of(arguments))));
  if (fs::exists(name) && !(fs::is_directory(name) && fs::is_empty(name))) {
    refuse(fmt::format("'./{}' already exists", name), "choose another name, or remove it first");
  }
  fs::create_directory(name);
  const std::string prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  Json files = Json::array();
  for (const TemplateFile& file : template_files) {
    const std::string path = name + "/" + replaced(std::string(file.name), "NAME", name);
    const std::string source =
        replaced(replaced(std::string(file.text), "@NAME@", name), "@TYPE@", type_name_for(name));
    if (!(std::ofstream(path) << replaced(source, "@PREFIX@", prefix) << std::flush)) {
      throw std::runtime_error(fmt::format("cannot write '{}'", path));
    }
    files.push_back(path);
  }
  if (arguments.json) {
    print_json({{"files", files}});
  } else {
    fmt::print(
        "Wrote ./{0}. The stage is in {0}.cpp. To build, test and run it:\n\n  cd {0}\n"
        "  cmake -B build && cmake --build build\n  ctest --test-dir build\n  wavefuse run {0}.yaml\n",
        name);
  }
  return 0;
}

}  // namespace wavefuse::cli
