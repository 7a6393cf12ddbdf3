#include "emulator/fibers.hpp"

#include <ucontext.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <vector>

namespace wavefuse::emulator {
namespace {

struct Fiber {
  ucontext_t context;
  std::array<char, 64 << 10> stack;
};

struct Scheduler {
  ucontext_t context{};
  std::vector<std::unique_ptr<Fiber>> fibers;
  Fiber* running = nullptr;
  const std::function<void()>* kernel = nullptr;
  unsigned finished = 0;
};
thread_local Scheduler scheduler;

void start() {
  (*scheduler.kernel)();
  scheduler.finished++;
}

void prepare(Fiber& fiber) {
  getcontext(&fiber.context);
  fiber.context.uc_stack = {fiber.stack.data(), 0, fiber.stack.size()};
  fiber.context.uc_link = &scheduler.context;
  makecontext(&fiber.context, start, 0);
}

}  // namespace

void run_block(Position& position, bool reversed, const std::function<void()>& kernel) {
  const unsigned threads = position.block_size;
  while (scheduler.fibers.size() < threads) scheduler.fibers.push_back(std::make_unique_for_overwrite<Fiber>());
  for (unsigned thread = 0; thread < threads; thread++) prepare(*scheduler.fibers[thread]);
  scheduler.kernel = &kernel;
  position.barrier = [] { swapcontext(&scheduler.running->context, &scheduler.context); };
  for (scheduler.finished = 0; scheduler.finished == 0;) {
    for (unsigned turn = 0; turn < threads; turn++) {
      position.thread = reversed ? threads - 1 - turn : turn;
      scheduler.running = scheduler.fibers[position.thread].get();
      swapcontext(&scheduler.context, &scheduler.running->context);
    }
  }
  if (scheduler.finished != threads) throw std::logic_error("some threads skipped a barrier");
}

}  // namespace wavefuse::emulator
