#pragma once

#include "cuda/context.hpp"
#include "plan/backend.hpp"

namespace wavefuse::core::cuda {

std::unique_ptr<Executable> make_executable(const Context& context, const DeviceInfo& device, Plan plan,
                                            const CompileOptions& options);

}  // namespace wavefuse::core::cuda
