#pragma once

#include <map>
#include <tuple>

#include "plan/kernel.hpp"

namespace wavefuse::core {

// Builds a program in which nothing is computed twice.
class ProgramBuilder {
 public:
  ValueId add(Instruction instruction);
  // Adds what `value` needs from another program, with each index changed. `read` may stand in for reads of phases.
  ValueId copy(const Program& from, ValueId value, const std::function<Index(const Index&)>& change,
               const std::function<ValueId(Instruction)>& read = {});
  const Program& program() const { return program_; }

 private:
  using Key = std::tuple<std::size_t, DType, std::vector<std::int64_t>, Indices>;
  static Key key_of(const Instruction& instruction);

  Program program_;
  std::map<Key, ValueId> known_;
};

}  // namespace wavefuse::core
