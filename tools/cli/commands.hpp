// The subcommands. Each returns the exit status, or throws an Error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wavefuse::cli {

struct Arguments {
  std::string subject;  // the config, file, stage or plugin that the command is about
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> settings;
  std::vector<std::string> plugins;
  std::string device = "auto";
  std::optional<std::string> each;
  std::string arch;
  std::string emit;
  std::string format;
  std::optional<std::string> graph;  // the pass after which to print it
  std::int64_t chunk = 0;
  std::int64_t memory_bytes = 0;
  std::optional<double> tolerance;
  std::optional<double> duration;
  std::optional<int> view;  // the port, or 0 for any
  int threads = 0;
  int runs = 0;
  bool no_fuse = false;
  bool tune = false;
  bool verify = false;
  bool independent = false;
  bool json = false;
  bool markdown = false;
};

int run(const Arguments& arguments);
int check(const Arguments& arguments);
int explain(const Arguments& arguments);
int bench(const Arguments& arguments);
int stages(const Arguments& arguments);
int devices(const Arguments& arguments);
int info(const Arguments& arguments);
int schema(const Arguments& arguments);
int new_plugin(const Arguments& arguments);

}  // namespace wavefuse::cli
