#pragma once

#include "cluster/team.hpp"
#include "exec/devices.hpp"
#include "exec/load_source.hpp"
#include "io/cancellation.hpp"
#include "stream/preview.hpp"

namespace wavefuse::core {

// As wavefuse::Status.
struct Status {
  double seconds = 0;
  double margin = 1;
  std::int64_t lost_samples = 0;
  std::string slowest;
};

// It is called on any thread, and must not wait.
struct Watcher {
  std::function<void(const std::string& output, const Preview&)> preview;
  std::function<void(const Status&)> status;
};
class Reuse;

struct RunOptions {
  DeviceChoice device;
  int threads = 0;
  ExecuteOptions execute;
  std::int64_t chunk = 0;         // input samples at a time; 0 leaves it to the planner
  std::int64_t memory_bytes = 0;  // a cap on working memory; 0 for none
  ProcessTeam team;
  Reuse* reuse = nullptr;     // of earlier runs; one run at a time may have it
  bool keep_outputs = false;  // for the caller, in place of writing their files
  bool verify = false;
  std::optional<double> tolerance;
  std::optional<Watcher> watcher;  // with one, a file is played at its own rate
  // These three are called on the thread that drives the run.
  std::function<void(const DeviceInfo&)> started = [](const DeviceInfo&) {};  // once the config has passed its checks
  std::function<void(const std::string& entry, const std::string& address)> opened = [](const auto&...) {};
  Progress progress = no_progress;
  std::shared_ptr<Cancellation> cancellation = std::make_shared<Cancellation>();
};

}  // namespace wavefuse::core
