// The subcommands. Each returns the exit status, or throws an Error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wavefuse::cli {

struct Options {
  std::string subject;  // the config, file, stage or plugin that the command is about
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> settings;
  std::vector<std::string> plugins;
  std::string device = "auto";
  std::string arch;
  std::string emit;
  std::string format;
  std::int64_t chunk = 0;
  std::int64_t memory_bytes = 0;
  std::optional<double> tolerance;
  int threads = 0;
  int runs = 0;
  bool no_fuse = false;
  bool tune = false;
  bool verify = false;
  bool json = false;
  bool markdown = false;
};

int run(const Options& options);
int check(const Options& options);
int explain(const Options& options);
int bench(const Options& options);
int stages(const Options& options);
int devices(const Options& options);
int info(const Options& options);
int schema(const Options& options);
int new_plugin(const Options& options);

}  // namespace wavefuse::cli
