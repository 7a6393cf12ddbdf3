#include <algorithm>

#include "plan/plan.hpp"

namespace wavefuse::core {
namespace {

bool overlap(const Buffer& a, const Buffer& b) {
  if (a.place != b.place) return false;
  if (a.place == Buffer::Place::input || a.place == Buffer::Place::output) return a.slot == b.slot;
  return a.place == Buffer::Place::arena && a.offset < b.offset + b.bytes() && b.offset < a.offset + a.bytes();
}

}  // namespace

std::vector<std::vector<std::size_t>> find_dependencies(const Plan& plan,
                                                        const std::function<bool(std::size_t)>& uses_work_area) {
  std::vector<std::vector<BufferId>> written;
  std::vector<std::vector<BufferId>> touched;
  for (const Step& step : plan.steps) {
    written.push_back(buffers_written(step));
    if (const auto* custom = std::get_if<CustomStep>(&step.work)) written.back().push_back(custom->scratch.buffer);
    touched.push_back(buffers_read(step));
    touched.back().insert(touched.back().end(), written.back().begin(), written.back().end());
  }
  const auto meet = [&](const std::vector<BufferId>& some, const std::vector<BufferId>& others) {
    const auto same_memory = [&](BufferId a, BufferId b) { return overlap(plan.buffers[a], plan.buffers[b]); };
    return std::find_first_of(some.begin(), some.end(), others.begin(), others.end(), same_memory) != some.end();
  };

  std::vector<std::vector<std::size_t>> dependencies(plan.steps.size());
  for (std::size_t step = 0; step < dependencies.size(); step++) {
    std::vector<bool> implied(step);
    for (std::size_t other = step; other-- > 0;) {
      if (!implied[other]) {
        const bool conflict = meet(written[other], touched[step]) || meet(touched[other], written[step]) ||
                              (uses_work_area(other) && uses_work_area(step));
        if (!conflict) continue;
        dependencies[step].insert(dependencies[step].begin(), other);
      }
      for (const std::size_t earlier : dependencies[other]) implied[earlier] = true;
    }
  }
  return dependencies;
}

}  // namespace wavefuse::core
