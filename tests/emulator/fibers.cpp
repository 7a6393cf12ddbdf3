#include "emulator/fibers.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>
#include <vector>

namespace wavefuse::emulator {
namespace {

constexpr auto skipped = "some threads skipped a barrier";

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
  bool block_waits = false;
  unsigned waiting_for_warp = 0;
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

void run_warp(Position& position, unsigned warp, bool reversed) {
  const unsigned lanes = std::min(position.block_size - 32 * warp, 32U);
  do {
    scheduler.waiting_for_warp = 0;
    for (unsigned turn = 0; turn < lanes; turn++) {
      position.thread = 32 * warp + (reversed ? lanes - 1 - turn : turn);
      scheduler.running = scheduler.fibers[position.thread].get();
      swapcontext(&scheduler.context, &scheduler.running->context);
    }
  } while (scheduler.waiting_for_warp == lanes);
  if (scheduler.waiting_for_warp > 0) throw std::logic_error("some threads skipped their warp's barrier");
}

}  // namespace

void run_block(Position& position, bool reversed, const std::function<void()>& kernel) {
  const unsigned threads = position.block_size;
  while (scheduler.fibers.size() < threads) scheduler.fibers.push_back(std::make_unique_for_overwrite<Fiber>());
  for (unsigned thread = 0; thread < threads; thread++) prepare(*scheduler.fibers[thread]);
  scheduler.kernel = &kernel;
  position.barrier = [](Barrier kind) {
    scheduler.waiting_for_warp += kind == Barrier::warp ? 1 : 0;
    scheduler.block_waits = scheduler.block_waits || kind == Barrier::block;
    swapcontext(&scheduler.running->context, &scheduler.context);
  };
  const unsigned warps = (threads + 31) / 32;
  std::vector<bool> ended(warps);
  for (scheduler.finished = 0; scheduler.finished < threads;) {
    scheduler.block_waits = false;
    for (unsigned turn = 0; turn < warps; turn++) {
      const unsigned warp = reversed ? warps - 1 - turn : turn;
      const unsigned before = scheduler.finished;
      if (!ended[warp]) run_warp(position, warp, reversed);
      if (scheduler.finished == before) continue;
      ended[warp] = true;
      if (scheduler.finished - before < std::min(threads - 32 * warp, 32U)) throw std::logic_error(skipped);
    }
    if (scheduler.block_waits && scheduler.finished > 0) throw std::logic_error(skipped);
  }
}

}  // namespace wavefuse::emulator
