#pragma once

#include "plan/backend.hpp"
#include "target/cuda/context.hpp"

namespace wavefuse::core::cuda {

std::unique_ptr<Executable> make_executable(const Context& context, const DeviceInfo& device, Plan plan,
                                            const CompileOptions& options);

}  // namespace wavefuse::core::cuda
