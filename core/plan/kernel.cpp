#include "plan/kernel.hpp"

#include <algorithm>

namespace wavefuse::core {
namespace {

template <class AnyInstruction, class Visit>
void visit_indices(AnyInstruction& instruction, const Visit& visit) {
  if (auto* position = std::get_if<code::Position>(&instruction.code)) visit(position->index);
  if (auto* load = std::get_if<code::Load>(&instruction.code)) visit(load->offset);
  if (auto* select = std::get_if<code::Select>(&instruction.code)) visit(select->index);
  if (auto* read = std::get_if<code::Read>(&instruction.code)) std::for_each(read->at.begin(), read->at.end(), visit);
  if (auto* twiddle = std::get_if<code::Twiddle>(&instruction.code)) {
    visit(twiddle->row);
    visit(twiddle->column);
  }
}

}  // namespace

void for_each_index(const Instruction& instruction, const std::function<void(const Index&)>& visit) {
  visit_indices(instruction, visit);
}

void for_each_index(Instruction& instruction, const std::function<void(Index&)>& visit) {
  visit_indices(instruction, visit);
}

void for_each_program(const Kernel& kernel, const std::function<void(const Program&)>& visit) {
  for (const Phase& phase : kernel.phases) visit(phase.program);
  visit(kernel.sink.program);
}

void for_each_index(Kernel& kernel, const std::function<void(Index&)>& visit) {
  for (Phase& phase : kernel.phases) {
    for (Instruction& instruction : phase.program) for_each_index(instruction, visit);
  }
  for (Instruction& instruction : kernel.sink.program) for_each_index(instruction, visit);
  for (Guard& guard : kernel.sink.guards) visit(guard.index);
  for (Store& store : kernel.sink.stores) visit(store.offset);
}

bool has_transform(const Kernel& kernel) {
  return std::any_of(kernel.phases.begin(), kernel.phases.end(),
                     [](const Phase& phase) { return std::holds_alternative<Transform>(phase.work); });
}

std::vector<int> assign_tiles(const Kernel& kernel) {
  std::vector<std::size_t> last_reader(kernel.phases.size(), 0);
  std::size_t reader = 0;
  for_each_program(kernel, [&](const Program& program) {
    for (const Instruction& instruction : program) {
      if (const auto* read = instruction.as<code::Read>()) last_reader[read->phase] = reader;
    }
    reader++;
  });
  std::vector<int> tiles(kernel.phases.size(), -1);
  std::vector<std::size_t> free_from;
  for (std::size_t i = 0; i < tiles.size(); i++) {
    if (!std::holds_alternative<Transform>(kernel.phases[i].work)) continue;
    const auto tile = std::find_if(free_from.begin(), free_from.end(), [&](std::size_t phase) { return phase <= i; });
    tiles[i] = static_cast<int>(tile - free_from.begin());
    if (tile == free_from.end()) free_from.push_back(0);
    free_from[tiles[i]] = last_reader[i];
  }
  return tiles;
}

std::int64_t on_chip_bytes(const Kernel& kernel) {
  const std::vector<int> tiles = assign_tiles(kernel);
  std::int64_t tile_count = 0;
  std::int64_t tile_bytes = 0;
  std::int64_t reduced_bytes = 0;
  for (std::size_t i = 0; i < tiles.size(); i++) {
    const Phase& phase = kernel.phases[i];
    const std::int64_t bytes = point_count(phase.axes) * size_of(phase.program[phase.value].dtype);
    if (tiles[i] < 0) {
      reduced_bytes += bytes;
    } else {
      tile_count = std::max<std::int64_t>(tile_count, tiles[i] + 1);
      tile_bytes = std::max(tile_bytes, bytes);
    }
  }
  return tile_count * tile_bytes + reduced_bytes;
}

std::int64_t transformed_bytes(const Kernel& kernel) {
  std::int64_t bytes = 0;
  for (const Phase& phase : kernel.phases) {
    if (std::holds_alternative<Transform>(phase.work))
      bytes += point_count(phase.axes) * size_of(phase.program[phase.value].dtype);
  }
  return bytes * point_count(kernel.batch) * (kernel.accumulation ? kernel.accumulation->serial.extent : 1);
}

}  // namespace wavefuse::core
