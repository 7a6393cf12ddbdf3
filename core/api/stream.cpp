#include "wavefuse/stream.hpp"

#include <fmt/core.h>

#include "plan/fork_count.hpp"
#include "state.hpp"
#include "stream/session.hpp"

namespace wavefuse {

struct Stream::State {
  State(core::Job job, core::RunOptions options) : session(std::move(job), std::move(options)) {}

  core::Session session;
  std::vector<Port> inputs;
  int fork_count = core::fork_count();

  std::mutex mutex;                 // for the rest, and for driving the session
  std::vector<std::int64_t> given;  // of each output's growing axis, so far
};

namespace {

std::unique_lock<std::mutex> drive(Stream::State& state) {
  check_not_forked(state.session.device().target.gpu, state.fork_count);
  return std::unique_lock(state.mutex);
}

int slot_of(const Stream::State& state, const std::string& name) {
  std::vector<std::string> names;
  for (const core::InputSource& source : state.session.job().sources()) {
    if (source.name == name) return static_cast<int>(names.size());
    names.push_back(source.name);
  }
  core::reject(fmt::format("the config has no input named '{}'", name), core::suggest(name, names));
}

Piece piece_of(const std::shared_ptr<Stream::State>& state, int slot, core::HostArray array) {
  const core::Node& node = state->session.output(slot);
  Piece piece{{static_cast<DType>(node.dtype)}, public_axes(node.axes)};
  if (std::optional<core::DeviceArray> resident = state->session.with_resident(slot, array)) {
    piece.type.shape = std::move(resident->sizes);
    piece.type.strides = std::move(resident->strides);
    // The session's device must outlast the memory.
    const auto owner = std::make_shared<std::pair<std::shared_ptr<void>, std::shared_ptr<core::Allocation>>>(
        state, std::move(resident->memory));
    piece.data = {owner, reinterpret_cast<const void*>(owner->second->span().address())};
  } else {
    piece.type.shape = std::move(array.sizes);
    const auto owner = std::make_shared<core::HostBuffer>(std::move(array.data));
    piece.data = {owner, owner->data()};
  }
  for (int axis = 0; axis < node.rank(); ++axis) {
    if (node.shape[axis].known()) continue;
    piece.axes[axis].origin += piece.axes[axis].step * static_cast<double>(state->given[slot]);
    state->given[slot] += piece.type.shape[axis];
  }
  return piece;
}

Pieces pull_all(const std::shared_ptr<Stream::State>& state) {
  Pieces pieces;
  const auto& outputs = state->session.job().recipe().config.outputs;
  for (int slot = 0; slot < std::ssize(outputs); ++slot) {
    if (auto array = state->session.pull(slot))
      pieces.emplace(outputs[slot].name, piece_of(state, slot, std::move(*array)));
  }
  return pieces;
}

}  // namespace

Stream Pipeline::stream(const std::map<std::string, ArrayType>& inputs) const {
  return translating_errors([&] {
    if (inputs.empty()) core::reject("a stream needs an input that takes blocks");
    if (state_->choice.indices.size() > 1) core::reject("this needs a single device, not a list");
    core::Replacements replacements;
    for (const auto& [name, type] : inputs) replacements.inputs[name] = {.array = spec_of(type), .pushed = true};
    const auto state = std::make_shared<Stream::State>(core::Job(state_->recipe, std::move(replacements)),
                                                       core::RunOptions{.device = state_->choice,
                                                                        .threads = state_->options.threads,
                                                                        .execute = execute_options(state_->options),
                                                                        .keep_outputs = true});
    for (const core::InputSource& source : state->session.job().sources()) {
      if (!source.pushed) continue;
      const ArrayType& type = inputs.at(source.name);
      state->inputs.push_back({source.name, {type.dtype, type.shape}});
      state->inputs.back().type.shape[source.layout.rank - 1] = -1;
    }
    state->given.resize(state_->recipe->config.outputs.size());
    return Stream(state);
  });
}

const std::vector<Port>& Stream::inputs() const { return state_->inputs; }

Pieces Stream::push(const std::map<std::string, std::span<const std::byte>>& blocks) const {
  return translating_errors([&] {
    const auto lock = drive(*state_);
    std::map<int, core::ConstHostSpan> by_slot;
    for (const auto& [name, block] : blocks) by_slot.emplace(slot_of(*state_, name), block);
    state_->session.push(by_slot);
    return pull_all(state_);
  });
}

Pieces Stream::push_on_device(const std::map<std::string, DeviceBlock>& blocks, void* stream) const {
  return translating_errors([&] {
    const auto lock = drive(*state_);
    std::map<int, core::DeviceSpan> by_slot;
    for (const auto& [name, block] : blocks) {
      const auto address = reinterpret_cast<std::uintptr_t>(block.pointer.address);
      if (address == 0 && block.bytes != 0) core::reject(fmt::format("the pointer for '{}' is null", name));
      by_slot.emplace(slot_of(*state_, name), core::DeviceSpan(address, block.bytes));
    }
    state_->session.push_on_device(by_slot, {stream});
    return pull_all(state_);
  });
}

void Stream::set(const std::map<std::string, std::string>& params) const {
  translating_errors([&] { state_->session.set(params); });
}

Pieces Stream::finish() const {
  return translating_errors([&] {
    const auto lock = drive(*state_);
    Pieces pieces;
    int slot = 0;
    for (core::OutputReport& output : state_->session.finish().outputs) {
      pieces.emplace(output.name, piece_of(state_, slot++, std::move(output.values.value())));
    }
    return pieces;
  });
}

}  // namespace wavefuse
