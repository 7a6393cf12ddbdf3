#include <fmt/core.h>

#include "common.hpp"

namespace wavefuse::cli {

int devices(const Options& options) {
  Json json{{"devices", Json::array()}, {"unavailable", Json::object()}};
  std::vector<std::vector<std::string>> rows;
  std::string notes;
  for (const char* name : {"cpu", "cuda"}) {
    try {
      core::Backend& backend = core::backend(name);
      for (const core::DeviceInfo& device : backend.devices()) {
        const core::DeviceLimits& limits = device.limits;
        json["devices"].push_back({{"id", device.id},
                                   {"name", device.name},
                                   {"memory_bytes", device.memory_bytes},
                                   {"processors", limits.processors},
                                   {"arch", limits.gpu ? Json(fmt::format("sm_{}", limits.arch)) : Json()},
                                   {"libraries", backend.versions()}});
        rows.push_back({device.id, device.name,
                        limits.gpu ? fmt::format("sm_{}, {} multiprocessors", limits.arch, limits.processors)
                                   : fmt::format("{} threads", limits.processors),
                        core::format_bytes(device.memory_bytes), backend.versions()});
      }
    } catch (const core::Error& error) {
      json["unavailable"][name] = error.what();
      notes += fmt::format("{} is not available: {}\n{}", name, error.what(),
                           error.hint.empty() ? "" : "  " + error.hint + "\n");
    }
  }
  if (options.json) {
    print_json(json);
  } else {
    print_table(rows);
    fmt::print("{}", notes);
  }
  return 0;
}

}  // namespace wavefuse::cli
