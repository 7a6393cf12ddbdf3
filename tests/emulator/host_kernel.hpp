#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "target/cuda/codegen/launch.hpp"

namespace wavefuse::emulator {

// A kernel's text, built with the host compiler.
class HostKernel {
 public:
  explicit HostKernel(const core::Launch& launch);
  void run(const core::Launch& launch, const std::vector<std::uint64_t>& arguments) const;

 private:
  std::shared_ptr<void> library_;
};

}  // namespace wavefuse::emulator
