#pragma once

#include <memory>

#include "plan/backend.hpp"
#include "target/cpu/thread_pool.hpp"

namespace wavefuse::core::cpu {

// The pool must outlive the result.
std::unique_ptr<Executable> make_executable(Plan plan, ThreadPool& pool, const CompileOptions& options);

inline DeviceSpan span_of(const std::byte* data, std::size_t bytes) {
  return DeviceSpan(reinterpret_cast<std::uintptr_t>(data), bytes);
}
inline std::byte* pointer_to(DeviceSpan span) {
  return reinterpret_cast<std::byte*>(span.address());  // NOLINT(performance-no-int-to-ptr)
}

double milliseconds_of(const std::function<void()>& work);

}  // namespace wavefuse::core::cpu
