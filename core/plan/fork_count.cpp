#include "plan/fork_count.hpp"

#include <pthread.h>

#include <atomic>

namespace wavefuse::core {

int fork_count() {
  static std::atomic<int> count;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++count; });
  return count;
}

}  // namespace wavefuse::core
