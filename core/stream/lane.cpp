#include "stream/lane.hpp"
#include "stream/device_results.hpp"
#include "stream/reuse.hpp"

#include <cstring>

#include "passes/split/fix_taps.hpp"

namespace wavefuse::core {

using InputKind = Chunk::Input::Kind;

std::shared_ptr<Worker::Program> Worker::program_for(const Chunk& chunk) {
  if (const auto* kept = programs_.find(chunk.signature)) return *kept;

  // The memory plan allows for the last one used. Small ones cost nothing to keep, and uneven steps come back to them.
  constexpr std::int64_t spare_bytes = 1 << 20;
  programs_.drop_older_if([](const std::shared_ptr<Program>& program) { return program->bytes > spare_bytes; });

  const Graph graph = fix_taps(chunk, [&](const Chunk::Input& input, std::vector<std::byte>& data) {
    device.download(resident(input, 0), data, {});
    device.synchronize({});
  });
  if (const auto earlier = reuse != nullptr ? reuse->find(device, graph) : nullptr)
    return programs_.add(chunk.signature, [&] { return earlier; });

  ExecuteOptions options = options_;
  options.in_place = chunk.share_slots();
  Compiled compiled = compile(graph, device, options);
  warn_of_transfers(compiled.plan, warn_);
  auto program = std::make_shared<Program>();
  program->needs_spare = options.in_place && !compiled.in_place;
  program->custom_offsets = chunk.custom_offset_places;
  program->bytes = compiled.executable->work_bytes();
  for (const Buffer& buffer : compiled.plan.buffers)
    program->bytes += buffer.place == Buffer::Place::table ? buffer.bytes() : 0;
  program->bytes += compiled.plan.arena_bytes;
  for (const Step& step : compiled.plan.steps) {
    if (!compiled.plan.tiles) program->steps.push_back(stage_names(compiled.plan, step));
  }
  program->executable = std::move(compiled.executable);
  if (reuse != nullptr && !options.in_place) reuse->add(device, graph, program);
  return programs_.add(chunk.signature, [&] { return program; });
}

DeviceSpan Worker::resident(const Chunk::Input& input, std::int64_t bytes) {
  const auto [entry, added] = resident_.try_emplace({input.kind, input.id}, device);
  Residency& residency = entry->second;
  if (added) {
    const std::vector<std::byte> zeros(input.kind == InputKind::state ? bytes : 0);
    if (input.kind == InputKind::state) {
      residency.add_input(bytes);
      device.upload(zeros, residency.bindings().inputs.front(), {});
    } else {
      feeds.add_whole(input.id, residency);
    }
    device.synchronize({});
  }
  return residency.bindings().inputs.front();
}

void Worker::keep_only_states(const std::map<NodeId, NodeId>& ids) {
  programs_.clear();
  for (auto& [key, residency] : std::exchange(resident_, {})) {
    if (key.first == InputKind::state) resident_.try_emplace({key.first, ids.at(key.second)}, std::move(residency));
  }
}

Lane::Lane(Worker& worker, const Graph& graph, bool overlaps)
    : worker_(worker), overlaps_(overlaps), stream_(worker.device.create_stream()) {
  for (const NodeId input : graph.inputs) inputs_.push_back(graph[input]);
  bindings_.stream = {stream_.get()};
}

void Lane::reserve(std::size_t bytes) {
  if (host_memory_ && bytes <= host_.size()) return;
  host_memory_.reset();
  device_memory_.reset();
  if (overlaps_) {
    // The first chunk lacks the history that later ones have.
    bytes += bytes / 16 + 256;
    host_memory_ = worker_.device.allocate_pinned(bytes);
  }
  if (!host_memory_) {
    const auto buffer = std::make_shared<HostBuffer>(bytes);
    host_memory_ = {buffer, buffer->span().data()};
  }
  host_ = {static_cast<std::byte*>(host_memory_.get()), bytes};
  const std::optional<DeviceSpan> shared = worker_.device.share(host_);
  if (!shared) device_memory_ = worker_.device.allocate(bytes);
  device_ = shared ? *shared : device_memory_->span();
}

void Lane::prepare(const Chunk& chunk) {
  worker_.program_for(chunk);
  std::size_t bytes = 0;
  for (std::size_t slot = 0; slot < chunk.inputs.size(); ++slot)
    bytes += chunk.inputs[slot].kind == InputKind::piece ? bytes_of(chunk.graph[chunk.graph.inputs[slot]]) : 0;
  for (const NodeId output : chunk.graph.outputs) bytes += bytes_of(chunk.graph[output]);
  reserve(bytes);
}

void Lane::load(Chunk chunk, DeviceSpan share, const std::vector<DeviceSpan>& places) {
  chunk_ = std::move(chunk);
  program_.reset();
  program_ = worker_.program_for(chunk_);
  const Graph& graph = chunk_.graph;
  const auto pushed = [&](const Chunk::Input& input) {
    return input.kind == InputKind::piece ? worker_.feeds.on_device(input.id, input.range) : std::nullopt;
  };
  const auto moves = [&](std::size_t slot) {
    const Chunk::Input& input = chunk_.inputs[slot];
    return (input.kind == InputKind::piece && !pushed(input)) || input.kind == InputKind::offsets;
  };
  const auto padded = [&](NodeId id) { return ceil_div(bytes_of(graph[id]), 256) * 256; };

  input_bytes_ = 0;
  for (std::size_t slot = 0; slot < graph.inputs.size(); ++slot)
    input_bytes_ += moves(slot) ? padded(graph.inputs[slot]) : 0;
  std::size_t used_bytes = input_bytes_;
  const auto stays = [&](std::size_t slot) { return chunk_.outputs[slot].product == Chunk::Output::to_share; };
  const auto placed = [&](std::size_t slot) { return chunk_.outputs[slot].product == to_caller; };
  for (std::size_t slot = 0; slot < graph.outputs.size(); ++slot)
    used_bytes += stays(slot) || placed(slot) ? 0 : padded(graph.outputs[slot]);
  reserve(used_bytes);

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
    } else if (const std::optional<DeviceSpan> span = pushed(input)) {
      bindings_.inputs.push_back(*span);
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
    } else if (placed(slot)) {
      bindings_.outputs.push_back(places[slot]);
    } else if (chunk_.outputs[slot].count < 0) {
      results_[slot] = place(graph.outputs[slot], bindings_.outputs);
    } else {
      bindings_.outputs.emplace_back();
    }
  }
  dense_bytes_ = offset;
  for (std::size_t slot = 0; slot < graph.outputs.size(); ++slot) {
    if (chunk_.outputs[slot].count < 0) continue;
    std::vector<DeviceSpan> bound;
    results_[slot] = place(graph.outputs[slot], bound);
    bindings_.outputs[slot] = bound.front();
  }
  read_pieces(false);
}

void Lane::read_pieces(bool concurrent) {
  for (std::size_t slot = 0; slot < pieces_.size(); ++slot) {
    const Chunk::Input& input = chunk_.inputs[slot];
    if (input.kind != InputKind::piece || worker_.feeds.on_device(input.id, input.range)) continue;
    if (worker_.junctions != nullptr) {
      if (!concurrent) worker_.junctions->queue(input.id).copy(input.range, pieces_[slot].data());
    } else if (worker_.feeds.reads_concurrently(input.id) == concurrent) {
      worker_.feeds.read(input.id, inputs_[input.id], input.axis, input.range, pieces_[slot]);
    }
  }
}

void Lane::send() {
  read_pieces(true);
  if (device_memory_ && input_bytes_ > 0)
    worker_.device.upload(host_.first(input_bytes_), device_.subspan(0, input_bytes_), bindings_.stream);
}

std::optional<std::string> Lane::start(bool timed) {
  std::optional<std::string> slowest;
  {
    const std::lock_guard lock(program_->starting);
    for (std::size_t i = 0; i < chunk_.custom_offsets.size(); ++i)
      *program_->custom_offsets[i] = chunk_.custom_offsets[i];
    if (timed && !program_->steps.empty()) {
      const std::vector<double> times = program_->executable->profile(bindings_);
      slowest = program_->steps.at(std::ranges::max_element(times) - times.begin());
    } else {
      program_->executable->run(bindings_);
    }
  }
  const std::size_t bytes = dense_bytes_ - input_bytes_;
  if (device_memory_ && bytes > 0) {
    worker_.device.download(device_.subspan(input_bytes_, bytes), host_.subspan(input_bytes_, bytes), bindings_.stream);
  }
  return slowest;
}

void Lane::download_counted() {
  for (std::size_t slot = 0; slot < results_.size(); ++slot) {
    const int count_slot = chunk_.outputs[slot].count;
    const std::int64_t rows = count_slot < 0 ? 0 : parts_of<std::int64_t>(results_[count_slot]).front();
    if (rows == 0) continue;
    const std::size_t bytes = rows * row_bytes_of(chunk_.graph[chunk_.graph.outputs[slot]]);
    worker_.device.download(bindings_.outputs[slot].subspan(0, bytes),
                            host_.subspan(results_[slot].data() - host_.data(), bytes), bindings_.stream);
    worker_.device.synchronize(bindings_.stream);
  }
}

void Lane::wait() {
  worker_.device.synchronize(bindings_.stream);
  if (device_memory_) download_counted();
  program_.reset();
}

}  // namespace wavefuse::core
