// Finding devices through the back end modules.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/config/diagnostics.hpp"
#include "plan/backend.hpp"

namespace wavefuse::core {

struct DeviceChoice {
  enum class Kind : std::uint8_t { automatic, cpu, cuda };
  Kind kind = Kind::automatic;
  std::vector<int> indices;  // of GPUs; empty for the best one
};

// "auto", "cpu", "cuda", "cuda:N" or "cuda:N,M,...".
DeviceChoice parse_device(std::string_view text);

// What a user of this build does about a missing CUDA library.
std::string cuda_remedy();

// "cpu" or "cuda". Loads its module on first use, and throws an Error that says why if it cannot.
Backend& backend(std::string_view name);

// The numbers of the GPUs that code can be built for, those with the most multiprocessors first. If there are GPUs but
// none of these, it warns of each.
std::vector<int> usable_gpus(Backend& gpus, const Warn& warn);
// The same choice with its kind decided, and with every GPU that it leaves open, the best first. Opens nothing.
// A named device never falls back.
DeviceChoice resolve(const DeviceChoice& choice, const Warn& warn);
// `threads` is for the CPU, where 0 means all.
std::unique_ptr<Device> open_device(const DeviceChoice& choice, int threads = 0, const Warn& warn = {});

}  // namespace wavefuse::core
