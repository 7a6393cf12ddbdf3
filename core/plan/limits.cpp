#include "plan/limits.hpp"

#include <array>
#include <string>

#include "graph/error.hpp"

namespace wavefuse::core {

DeviceLimits typical_gpu(std::string_view arch) {
  struct Card {
    int arch;
    int processors;
    std::int64_t shared_kib;  // the most that one block may ask for
    std::int64_t cache_mib;
  };
  constexpr std::array<Card, 8> cards{{{75, 40, 64, 4},
                                       {80, 108, 163, 40},
                                       {86, 82, 99, 6},
                                       {87, 16, 163, 4},
                                       {89, 128, 99, 72},
                                       {90, 132, 227, 50},
                                       {100, 148, 227, 126},
                                       {120, 170, 99, 96}}};
  std::string names;
  for (const Card& card : cards) {
    const std::string name = "sm_" + std::to_string(card.arch);
    if (name == arch) return {true, card.arch, card.processors, card.shared_kib << 10, card.cache_mib << 20};
    names += (names.empty() ? "" : ", ") + name;
  }
  reject("'" + std::string(arch) + "' is not a known GPU architecture", "use one of " + names);
}

}  // namespace wavefuse::core
