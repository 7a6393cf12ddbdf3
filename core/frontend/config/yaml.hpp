// YAML as a tree of our own, with positions, and with aliases and merge keys written out.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/error.hpp"

namespace wavefuse::core {

struct Yaml {
  enum class Kind : std::uint8_t { absent, scalar, list, map };

  Kind kind = Kind::absent;
  bool quoted = false;
  bool overridden = false;  // given by the caller, and not by the config
  int line = 0;
  int column = 0;
  std::shared_ptr<const std::string> file;
  std::string text;
  std::vector<Yaml> keys;   // of a map: distinct scalars
  std::vector<Yaml> items;  // of a list, or a map's values

  bool is(Kind other) const { return kind == other; }
  explicit operator bool() const { return kind != Kind::absent; }
  Location location() const { return {file ? *file : std::string(), line, column}; }
  // A map's value, or an absent node.
  const Yaml& operator[](std::string_view key) const;
};

Yaml parse_yaml(std::string_view bytes, const std::string& file);

// Counts nodes against limit::nodes.
class NodeBudget {
 public:
  // Takes a whole tree that is about to be copied to `depth`.
  void spend(const Yaml& tree, std::size_t depth, const Yaml& where);

 private:
  std::size_t spent_ = 0;
};

}  // namespace wavefuse::core
