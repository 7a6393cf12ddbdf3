// libFuzzer's entry points. PARSER chooses what the bytes are. Any outcome is fine but a crash, a hang or a leak.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "fuzz/live.hpp"
#include "io/job.hpp"
#include "io/samples/layout.hpp"

namespace wavefuse::core {
namespace {

void ignore(const std::string& /*message*/, const Location& /*location*/) {}

// It stays loaded, so that libFuzzer knows the plugins' counters from the start.
const Registry& registry() {
  static const Registry loaded({}, ignore);
  return loaded;
}

std::string saved(const std::string& extension, std::string_view bytes) {
  static const struct Folder {
    Folder() { create_directory(path); }
    ~Folder() { remove_all(path); }
    std::filesystem::path path = std::filesystem::temp_directory_path() / ("wavefuse-fuzz-" + std::to_string(getpid()));
  } folder;
  std::string path = folder.path / ("input" + extension);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

// Builds the graph too, but opens no file and no library that the bytes name.
void read_config(std::string_view bytes) {
  Config config = parse_config(bytes, "fuzzed.yaml");
  config.plugins.clear();
  for (InputEntry& input : config.inputs) input.file = {};
  Job(std::make_shared<Recipe>(config, std::vector<std::string>(), ignore), {}).describe({.sinks = false});
}

void read_formula(std::string_view bytes) {
  const auto scalar = [](std::string_view text) { return Yaml{.kind = Yaml::Kind::scalar, .text = std::string(text)}; };
  const Params params{{"n", scalar("2**10")}, {"self", scalar(bytes)}};
  Graph graph;
  Builder builder(graph);
  Scope scope(builder, params);
  scope.define("z", builder.input(DType::complex64, {3, 1}));
  const NodeId input = builder.input(DType::int16, {3, Extent::open()});
  scope.array(bytes, input);
  scope.integer(scalar(bytes), input);
}

void read_file(const std::string& path) {
  FileReader file(registry(), {.path = path}, ignore);
  file.open();
  const wf_layout& layout = file.layout();
  const int axis = slowest_axis(layout);
  const std::int64_t count = layout.rank == 0 ? 1 : layout.shape[axis];
  if (count > 0) file.read(axis, 0, count, HostBuffer(count * bytes_per_index(layout, axis)).span());
}

void read_as(std::string_view parser, std::string_view bytes) {
  if (parser == "config") return read_config(bytes);
  if (parser == "formula") return read_formula(bytes);
  if (parser == "datagrams") return fuzz::read_datagrams(bytes);
  if (parser == "tags") return fuzz::read_tags(bytes);
  if (parser == "control") return fuzz::read_control(bytes);
  if (parser != "sigmf") return read_file(saved("." + std::string(parser), bytes));
  saved(".sigmf-data", std::string(250, 'x'));
  read_file(saved(".sigmf-meta", bytes));
}

}  // namespace
}  // namespace wavefuse::core

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
  wavefuse::core::registry().formats();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const char* const parser = std::getenv("PARSER");
  try {
    wavefuse::core::read_as(parser != nullptr ? parser : "config", {data, size});
  } catch (const wavefuse::core::Error& error) {
    format_error(error);
  }
  return 0;
}
