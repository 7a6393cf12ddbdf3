#pragma once

#include "plan/backend.hpp"

namespace wavefuse::core::cuda {

std::unique_ptr<Device> open_device(int index, DeviceInfo info);

}  // namespace wavefuse::core::cuda
