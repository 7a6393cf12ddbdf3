#include "target/cpu/thread_pool.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>
#include <vector>

namespace wavefuse::core::cpu {

class ThreadPool::Crew {
 public:
  ~Crew() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
    }
    wake_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void run(int workers, std::int64_t count, const Task& task) {
    const std::lock_guard turn(turn_);
    hire(workers - 1);
    std::unique_lock lock(mutex_);
    task_ = &task;
    count_ = count;
    workers_ = workers;
    next_ = 0;
    ++job_;
    lock.unlock();
    wake_.notify_all();
    work(0, workers);
    lock.lock();
    // A thread that has not woken by now is not waited for.
    workers_ = 0;
    idle_.wait(lock, [this] { return busy_ == 0; });
  }

 private:
  void hire(std::size_t helpers) {
    try {
      while (threads_.size() < helpers) threads_.emplace_back(&Crew::serve, this, threads_.size() + 1);
    } catch (const std::system_error&) {
      // The threads that exist take all the items.
    }
  }

  void serve(int worker) {
    std::unique_lock lock(mutex_);
    for (std::uint64_t done = 0;;) {
      wake_.wait(lock, [&] { return closing_ || (job_ != done && worker < workers_); });
      if (closing_) return;
      done = job_;
      ++busy_;
      const int workers = workers_;
      lock.unlock();
      work(worker, workers);
      lock.lock();
      if (--busy_ == 0) idle_.notify_one();
    }
  }

  // Takes runs of neighbouring items, which share cache lines and prefetches, in shrinking sizes.
  void work(int worker, std::int64_t workers) {
    for (std::int64_t seen = 0; seen < count_;) {
      const std::int64_t size = std::max<std::int64_t>(1, (count_ - seen) / (8 * workers));
      const std::int64_t first = next_.fetch_add(size, std::memory_order_relaxed);
      for (std::int64_t item = first; item < std::min(first + size, count_); ++item) (*task_)(item, worker);
      seen = next_.load(std::memory_order_relaxed);
    }
  }

  std::mutex turn_;  // one job at a time
  std::vector<std::thread> threads_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable idle_;
  const Task* task_ = nullptr;
  std::int64_t count_ = 0;
  std::uint64_t job_ = 0;
  int workers_ = 0;
  int busy_ = 0;
  bool closing_ = false;
  std::atomic<std::int64_t> next_ = 0;
};

ThreadPool::ThreadPool(int size) : size_(size), process_(getpid()), crew_(std::make_unique<Crew>()) {}

ThreadPool::~ThreadPool() {
  // A forked child has none of the threads to join.
  if (getpid() != process_) std::ignore = crew_.release();
}

void ThreadPool::for_each(std::int64_t count, const Task& task) {
  const auto workers = static_cast<int>(std::min<std::int64_t>(size_, count));
  if (workers > 1 && getpid() == process_) return crew_->run(workers, count, task);
  for (std::int64_t item = 0; item < count; ++item) task(item, 0);
}

}  // namespace wavefuse::core::cpu
