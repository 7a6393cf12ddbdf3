#include "runtime/run_spread.hpp"

#include <fmt/core.h>

#include <deque>
#include <future>

#include "runtime/lane.hpp"

namespace wavefuse::core {
namespace {

void run_shares(const SharedSweep& shared, SpreadTransform& transform, const SweepContext& context) {
  std::deque<Worker> workers;
  std::deque<Lane> lanes;

  std::vector<std::future<void>> running;
  for (int gpu = 0; gpu < std::ssize(shared.chunks); ++gpu) {
    Worker& worker = workers.emplace_back(*context.devices[gpu], context.feeds, context.options.execute, context.warn);
    Lane& lane = lanes.emplace_back(worker, shared.sweep.typical);
    lane.load(shared.chunks[gpu], transform.share(gpu));
    running.push_back(std::async(std::launch::async, &Lane::run, &lane));
  }

  Products products(shared.sweep, context.outlets, nullptr);
  for (int gpu = 0; gpu < std::ssize(running); ++gpu) {
    running[gpu].get();
    if (const Allocation* spare = lanes[gpu].spare()) transform.fill_share(gpu, spare->span());
    products.take(lanes[gpu].chunk(), 0, lanes[gpu].results());
  }
  products.finish(shared.sweep.typical, context.feeds);
}

}  // namespace

std::unique_ptr<SpreadTransform> open_spread(const SpreadPlan& plan, const RunOptions& options, const Warn& warn) {
  auto* spreader = dynamic_cast<Spreader*>(&backend("cuda"));
  if (spreader == nullptr) return nullptr;
  try {
    return spreader->spread(options.device.indices, plan.shape);
  } catch (const Error& error) {
    warn(fmt::format("the transform of {} goes in slabs through host memory, which is slower: {}",
                     to_string(shape_of(plan.shape.sizes)), error.what()),
         {});
    return nullptr;
  }
}

void run_spread(const SpreadPlan& plan, SpreadTransform& transform, const SweepContext& context) {
  context.options.progress("running", 0, 0);
  run_shares(plan.before, transform, context);
  transform.forward();
  run_shares(plan.between, transform, context);
  if (!plan.after) return;
  transform.inverse();
  run_shares(*plan.after, transform, context);
}

}  // namespace wavefuse::core
