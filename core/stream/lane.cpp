#include "runtime/lane.hpp"

#include <cstring>

#include "runtime/run.hpp"

namespace wavefuse::core {

using InputKind = Chunk::Input::Kind;

std::shared_ptr<Worker::Program> Worker::program_for(const Chunk& chunk) {
  const auto found = std::find_if(programs_.begin(), programs_.end(),
                                  [&](const auto& program) { return program->signature == chunk.signature; });
  if (found != programs_.end()) {
    programs_.splice(programs_.begin(), programs_, found);
    return programs_.front();
  }

  // The memory plan allows for the last one used. Small ones cost nothing to keep, and uneven steps come back to them.
  constexpr std::int64_t spare_bytes = 1 << 20;
  constexpr std::size_t most_kept = 16;
  if (programs_.size() == most_kept) programs_.pop_back();
  programs_.remove_if(
      [&](const auto& program) { return program != programs_.front() && program->bytes > spare_bytes; });

  ExecuteOptions options = options_;
  options.in_place = chunk.share_slots();
  Compiled compiled = compile(chunk.graph, device, options);
  warn_of_transfers(compiled.plan, warn_);
  const auto program = std::make_shared<Program>();
  program->signature = chunk.signature;
  program->needs_spare = options.in_place && !compiled.in_place;
  program->custom_offsets = chunk.custom_offset_places;
  program->bytes = compiled.executable->work_bytes();
  for (const Buffer& buffer : compiled.plan.buffers)
    program->bytes += buffer.place == Buffer::Place::table ? buffer.bytes() : 0;
  program->bytes += compiled.plan.arena_bytes;
  program->executable = std::move(compiled.executable);
  return programs_.emplace_front(program);
}

DeviceSpan Worker::resident(const Chunk::Input& input, std::int64_t bytes) {
  const auto [entry, added] = resident_.try_emplace({input.kind, input.id});
  if (!added) return entry->second;
  const bool is_state = input.kind == InputKind::state;
  const std::vector<std::byte> zeros(is_state ? bytes : 0);
  const ConstHostSpan data = is_state ? ConstHostSpan(zeros) : feeds.whole(input.id, device);
  if (const auto shared = device.share(data); shared && !is_state) return entry->second = *shared;
  entry->second = allocations_.emplace_back(device.allocate(bytes))->span();
  device.upload(data, entry->second, {});
  device.synchronize({});
  return entry->second;
}

Lane::Lane(Worker& worker, const Graph& graph) : worker_(worker), stream_(worker.device.create_stream()) {
  for (const NodeId input : graph.inputs) inputs_.push_back(graph[input]);
  bindings_.stream = {stream_.get()};
}

void Lane::reserve(std::size_t bytes) {
  if (host_memory_ && bytes <= host_.size()) return;
  host_memory_.reset();
  device_memory_.reset();
  // The first chunk lacks the history that later ones have.
  bytes += bytes / 16 + 256;
  host_memory_ = worker_.device.allocate_pinned(bytes);
  if (!host_memory_) {
    const auto buffer = std::make_shared<HostBuffer>(bytes);
    host_memory_ = {buffer, buffer->span().data()};
  }
  host_ = {static_cast<std::byte*>(host_memory_.get()), bytes};
  const std::optional<DeviceSpan> shared = worker_.device.share(host_);
  if (!shared) device_memory_ = worker_.device.allocate(bytes);
  device_ = shared ? *shared : device_memory_->span();
}

void Lane::load(Chunk chunk, DeviceSpan share) {
  chunk_ = std::move(chunk);
  program_.reset();
  program_ = worker_.program_for(chunk_);
  const Graph& graph = chunk_.graph;
  const auto moves = [&](std::size_t slot) {
    return chunk_.inputs[slot].kind == InputKind::piece || chunk_.inputs[slot].kind == InputKind::offsets;
  };
  const auto padded = [&](NodeId id) { return ceil_div(bytes_of(graph[id]), 256) * 256; };

  input_bytes_ = 0;
  for (std::size_t slot = 0; slot < graph.inputs.size(); ++slot)
    input_bytes_ += moves(slot) ? padded(graph.inputs[slot]) : 0;
  used_bytes_ = input_bytes_;
  const auto stays = [&](std::size_t slot) { return chunk_.outputs[slot].product == Chunk::Output::to_share; };
  for (std::size_t slot = 0; slot < graph.outputs.size(); ++slot)
    used_bytes_ += stays(slot) ? 0 : padded(graph.outputs[slot]);
  reserve(used_bytes_);

  std::size_t offset = 0;
  const auto place = [&](NodeId id, std::vector<DeviceSpan>& bound) {
    bound.push_back(device_.subspan(offset, bytes_of(graph[id])));
    return host_.subspan(std::exchange(offset, offset + padded(id)), bound.back().bytes());
  };
  const auto bind_share = [&](NodeId id, std::vector<DeviceSpan>& bound) {
    if (std::cmp_less(share.bytes(), bytes_of(graph[id])))
      throw Error(Fault::running, "a GPU's share is smaller than planned");
    bound.push_back(share);
  };
  bindings_ = {.stream = bindings_.stream};
  pieces_.assign(graph.inputs.size(), {});
  for (std::size_t slot = 0; slot < graph.inputs.size(); ++slot) {
    const Chunk::Input& input = chunk_.inputs[slot];
    if (moves(slot)) {
      pieces_[slot] = place(graph.inputs[slot], bindings_.inputs);
    } else if (input.kind == InputKind::share) {
      bind_share(graph.inputs[slot], bindings_.inputs);
    } else {
      bindings_.inputs.push_back(worker_.resident(input, bytes_of(graph[graph.inputs[slot]])));
    }
    if (input.kind == InputKind::offsets)
      std::memcpy(pieces_[slot].data(), chunk_.offsets.data(), pieces_[slot].size());
  }
  results_.assign(graph.outputs.size(), {});
  for (std::size_t slot = 0; slot < graph.outputs.size(); ++slot) {
    if (stays(slot)) {
      bind_share(graph.outputs[slot], bindings_.outputs);
      if (program_->needs_spare) spare_ = worker_.device.allocate(bytes_of(graph[graph.outputs[slot]]));
      if (program_->needs_spare) bindings_.outputs.back() = spare_->span();
    } else {
      results_[slot] = place(graph.outputs[slot], bindings_.outputs);
    }
  }
  read_pieces(false);
}

void Lane::read_pieces(bool concurrent) {
  for (std::size_t slot = 0; slot < pieces_.size(); ++slot) {
    const auto& [kind, id, axis, range] = chunk_.inputs[slot];
    if (kind != InputKind::piece || worker_.feeds.reads_concurrently(id) != concurrent) continue;
    worker_.feeds.read(id, inputs_[id], axis, range, pieces_[slot]);
  }
}

void Lane::send() {
  read_pieces(true);
  if (device_memory_)
    worker_.device.upload(host_.first(input_bytes_), device_.subspan(0, input_bytes_), bindings_.stream);
}

void Lane::start() {
  {
    const std::lock_guard lock(program_->starting);
    for (std::size_t i = 0; i < chunk_.custom_offsets.size(); ++i)
      *program_->custom_offsets[i] = chunk_.custom_offsets[i];
    program_->executable->run(bindings_);
  }
  const std::size_t bytes = used_bytes_ - input_bytes_;
  if (device_memory_) {
    worker_.device.download(device_.subspan(input_bytes_, bytes), host_.subspan(input_bytes_, bytes), bindings_.stream);
  }
}

void Lane::wait() {
  worker_.device.synchronize(bindings_.stream);
  program_.reset();
}

void Lane::run() {
  send();
  start();
  wait();
}

}  // namespace wavefuse::core
