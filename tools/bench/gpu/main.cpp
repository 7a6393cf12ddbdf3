#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <fstream>

#include "measure.hpp"
#include "suites.hpp"

int main(int argc, char** argv) try {
  Settings settings;
  std::string json_path;
  bool pushes = false;
  CLI::App app("Times wavefuse against hand-written cuFFT, and checks its results.");
  app.add_option("workloads", settings.only, "Run only these");
  app.add_option("--configs", settings.configs, "The folder of configs")->capture_default_str();
  app.add_flag("--tune", settings.tune, "Plan as with 'wavefuse --tune'");
  app.add_option("--sweep", settings.sweep, "Instead, time this many random cases against --no-fuse");
  app.add_flag("--push", pushes, "Instead, time one small push through a filter");
  app.add_option("--seed", settings.seed, "The sweep's seed");
  app.add_option("--json", json_path, "Also write the results to this file");
  CLI11_PARSE(app, argc, argv);

  cudaDeviceProp card{};
  CHECK(cudaGetDeviceProperties(&card, 0));
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  fmt::print("{}\n", card.name);
  const nlohmann::json rows = (pushes ? run_push : settings.sweep > 0 ? run_sweep : run_workloads)(settings);
  if (!json_path.empty())
    std::ofstream(json_path) << nlohmann::json{{"device", card.name}, {"rows", rows}}.dump(2) << '\n';
  return std::all_of(rows.begin(), rows.end(), [](const nlohmann::json& row) { return row["correct"].get<bool>(); })
             ? 0
             : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
