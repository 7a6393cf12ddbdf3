#include "plan/run_loop.hpp"

#include <chrono>

namespace wavefuse::core {
namespace {

class Reporter {
 public:
  Reporter(const op::Repeat& loop, const LoopWatch& watch) : loop_(loop), watch_(watch) {}

  void before(std::int64_t round) {
    if (!watch_.progress || Clock::now() < due_) return;
    watch_.progress(round * loop_.rounds_in_kernel, loop_.times * loop_.rounds_in_kernel);
    due_ = Clock::now() + interval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{100};

  const op::Repeat& loop_;
  const LoopWatch& watch_;
  Clock::time_point due_ = Clock::now() + interval;
};

}  // namespace

void run_loop(const Plan& plan, const Step& step, Executable& body, const LoopMemory& memory, Stream stream,
              const LoopWatch& watch) {
  const auto& [loop, body_plan, inputs, outputs, spares] = std::get<LoopStep>(step.work);
  Bindings bindings{{}, std::vector<DeviceSpan>(outputs.size()), stream};
  for (const Operand& input : inputs) bindings.inputs.push_back(memory.span(input.buffer));
  const auto has_stopped = [&, stop = loop.stop] { return stop >= 0 && memory.read(bindings.inputs[stop]) != 0; };

  // Asking a GPU would leave it idle, so there the rounds after the last change nothing, and it is asked seldom.
  const bool asks_seldom = plan.target.own_memory;
  std::int64_t next_question = asks_seldom ? 8 : 0;
  Reporter reporter(loop, watch);
  for (std::int64_t round = 0; round < loop.times; round++) {
    if (round == next_question) {
      if (has_stopped()) break;
      next_question += asks_seldom ? std::max<std::int64_t>(round / 8, 8) : 1;
    }
    reporter.before(round);
    const std::vector<Operand>& places = (loop.times - round) % 2 == 1 ? outputs : spares;
    for (int i = 0; i < std::ssize(outputs); i++) {
      const DeviceSpan whole = memory.span((i < loop.carried ? places : outputs)[i].buffer);
      const std::size_t row = whole.bytes() / loop.times;
      bindings.outputs[i] = i < loop.carried ? whole : whole.subspan(round * row, row);
    }
    body.run(bindings);
    std::copy_n(bindings.outputs.begin(), loop.carried, bindings.inputs.begin());
  }

  for (int i = 0; i < loop.carried; i++) {
    const DeviceSpan result = memory.span(outputs[i].buffer);
    if (bindings.inputs[i] != result) memory.copy(bindings.inputs[i], result);
  }
  if (loop.limit > 0 && watch.warn && !has_stopped()) {
    watch.warn(fmt::format("the loop ended at its limit of {} rounds, before 'until' held", loop.limit),
               step.stages.empty() ? Location() : plan.stages[step.stages.front()].location);
  }
}

CompileOptions for_body(CompileOptions options) {
  if (auto& progress = options.watch.progress) progress = [outer = progress](auto...) { outer(0, 0); };
  return options;
}

}  // namespace wavefuse::core
