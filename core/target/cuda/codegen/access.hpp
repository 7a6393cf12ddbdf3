// Which way a kernel's loads and stores run through memory.
#pragma once

#include <optional>

#include "plan/plan.hpp"

namespace wavefuse::core {

struct Access {
  Index offset;
  std::int64_t element_bytes;
  std::int64_t buffer_bytes;
  BufferId buffer;
};

// The load from the largest buffer, which is the one worth coalescing. It may be asked to pass over one.
std::optional<Access> main_load(const Plan& plan, const Program& program, std::optional<BufferId> but = {});
Access main_store(const Plan& plan, const Sink& sink);

// In a plan that runs in tiles, the caller's rows that no later step reads, which need no place in the cache.
std::vector<BufferId> passing_buffers(const Plan& plan, const Kernel& kernel);

// What a transform's kernel reads, if the step before wrote it and the cache cannot hold it.
std::optional<BufferId> spilled_input(const Plan& plan, const Kernel& kernel);

// How many elements the offset moves for each step of the variable. Infinite if it does not move.
double distance(const Index& offset, Variable variable);
// The variable along which it moves least, if it moves at all.
std::optional<Variable> nearest(const Index& offset, const Variables& variables);

}  // namespace wavefuse::core
