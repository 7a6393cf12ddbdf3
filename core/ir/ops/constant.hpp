#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

struct Constant {
  static constexpr Traits traits{"constant", Role::memory, Pieces::never};
  std::shared_ptr<const std::vector<std::byte>> data;

  void fields(auto visit) { visit("bytes", data->size()); }
  bool operator==(const Constant& other) const { return data == other.data || *data == *other.data; }

  void infer(Site& site) const { site.expect(std::ssize(*data) == bytes_of(site.node), "a value for each element"); }
};

}  // namespace wavefuse::core::op
