#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

struct Settings {
  std::string configs = "tools/bench/configs";
  std::vector<std::string> only;
  bool tune = false;
  int sweep = 0;
  unsigned seed = 1;
};

// Each prints a table as it goes, and returns its rows. A row's "correct" says whether its result was within bounds.
nlohmann::json run_workloads(const Settings& settings);
nlohmann::json run_sweep(const Settings& settings);
nlohmann::json run_push(const Settings& settings);

inline double error_bound(bool is_double) { return is_double ? 1e-14 : 1e-6; }
