#pragma once

#include <memory>

#include "cpu/thread_pool.hpp"
#include "plan/backend.hpp"

namespace wavefuse::core::cpu {

// The pool must outlive the result.
std::unique_ptr<Executable> make_executable(Plan plan, ThreadPool& pool, bool measure);

inline std::byte* pointer_to(DeviceSpan span) {
  return reinterpret_cast<std::byte*>(span.address());  // NOLINT(performance-no-int-to-ptr)
}

double milliseconds_of(const std::function<void()>& work);

}  // namespace wavefuse::core::cpu
