// The stages that hold other stages or formulas, and so are part of the config's language and no plugin's.
#pragma once

#include "frontend/config/config.hpp"
#include "frontend/registry/registry.hpp"

namespace wavefuse::core {

struct OwnStage {
  struct Key {
    std::string name;
    std::string takes;
    std::optional<std::string> fallback;  // none if it is required
    std::string doc;
  };
  std::string name;
  std::string doc;
  std::vector<Key> keys;
};

const std::vector<OwnStage>& own_stages();
// Null if there is none.
const OwnStage* own_stage(std::string_view name);

// Offers the nearest stage of any kind.
[[noreturn]] void reject_unknown_stage(std::string_view name, const Config& config, const Registry& registry);

}  // namespace wavefuse::core
