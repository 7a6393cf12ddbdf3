#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>

namespace wavefuse::core::cpu {

// Threads start when they are first needed. In a forked child, the caller does all the work.
class ThreadPool {
 public:
  // `worker` is below both size() and the number of items, and no two calls at a time share one. It must not throw.
  using Task = std::function<void(std::int64_t item, int worker)>;

  explicit ThreadPool(int size);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  // Counting the caller.
  int size() const { return size_; }
  // Runs the task for each item below `count`, and waits.
  void for_each(std::int64_t count, const Task& task);

 private:
  class Crew;
  int size_;
  pid_t process_;
  std::unique_ptr<Crew> crew_;
};

}  // namespace wavefuse::core::cpu
