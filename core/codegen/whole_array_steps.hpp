// Steps whose kernels are written out in the device headers, and only need their types and sizes.
#pragma once

#include "codegen/launch.hpp"
#include "plan/plan.hpp"

namespace wavefuse::core {

GeneratedStep generate_scan(const Plan& plan, const ScanStep& step);
GeneratedStep generate_scatter(const Plan& plan, const ScatterStep& step);

inline argument::Bits whole_number(std::int64_t value) { return {static_cast<std::uint64_t>(value)}; }

}  // namespace wavefuse::core
