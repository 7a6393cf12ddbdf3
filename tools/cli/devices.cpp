#include <fmt/core.h>

#include "common.hpp"

namespace wavefuse::cli {
namespace {

void print_devices(const Json& json) {
  Rows rows;
  for (const Json& device : json["devices"]) {
    const int processors = device["processors"];
    rows.push_back({device["id"], device["name"],
                    device["arch"].is_null() ? fmt::format("{} threads", processors)
                                             : fmt::format("{}, {} multiprocessors", text(device["arch"]), processors),
                    format_bytes(device["memory_bytes"]), device["libraries"]});
  }
  print_table(rows);
  for (const auto& each : json["files"].items()) fmt::print("{} is {}\n", each.key(), text(each.value()));
  for (const auto& each : json["unavailable"].items()) {
    fmt::print("{} is not available: {}\n", each.key(), text(each.value()));
    if (json["hints"].contains(each.key())) fmt::print("  {}\n", text(json["hints"][each.key()]));
  }
}

}  // namespace

int devices(const Arguments& arguments) { return show(describe_devices(), arguments, print_devices); }

}  // namespace wavefuse::cli
