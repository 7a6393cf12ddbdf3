#include "stream/device_results.hpp"

#include <bit>

namespace wavefuse::core {

std::shared_ptr<Allocation> DeviceResults::reserve(std::size_t bytes) {
  constexpr std::size_t least_bytes = 256;
  constexpr std::size_t most_pooled = 32;
  bytes = std::bit_ceil(std::max(bytes, least_bytes));
  for (const auto& memory : pool_) {
    if (memory.use_count() == 1 && memory->span().bytes() == bytes) return memory;
  }
  if (pool_.size() == most_pooled) pool_.erase(pool_.begin());
  return pool_.emplace_back(device_.allocate(bytes));
}

std::vector<DeviceSpan> DeviceResults::place(Chunk& chunk, const Sweep& sweep) {
  std::vector<DeviceSpan> places(chunk.outputs.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    Chunk::Output& output = chunk.outputs[i];
    if (output.product < 0) continue;
    const Product& product = sweep.products[output.product];
    if (product.kind != Product::Kind::output || product.axis != 0 || sweep.graph[product.node].shape[0].known())
      continue;
    const std::size_t bytes = bytes_of(chunk.graph[chunk.graph.outputs[i]]);
    if (bytes == 0) continue;
    Piece& piece = pieces_[product.slot];
    if (!piece.memory || piece.bytes + bytes > piece.memory->span().bytes()) {
      const std::shared_ptr<Allocation> earlier = std::exchange(piece.memory, reserve(piece.bytes + bytes));
      if (earlier) device_.copy(earlier->span(), piece.memory->span(), {piece.bytes}, stream);
    }
    places[i] = piece.memory->span().subspan(std::exchange(piece.bytes, piece.bytes + bytes), bytes);
    piece.length += output.range.size();
    output.product = to_caller;
  }
  return places;
}

DeviceArray DeviceResults::take(int slot, const OutputSink& sink, const HostArray& from_host) {
  DeviceArray array{from_host.sizes, dense_strides(from_host.sizes)};
  Piece piece = std::exchange(pieces_[slot], {});
  if (!piece.memory) {
    const ConstHostSpan data = from_host.data.span();
    array.memory = reserve(data.size());
    if (data.empty()) return array;
    device_.upload(data, array.memory->span().subspan(0, data.size()), stream);
    device_.synchronize(stream);
    return array;
  }
  array.memory = std::move(piece.memory);
  array.sizes[sink.leading_axis()] = piece.length;
  std::int64_t stride = 1;
  for (auto position = static_cast<int>(array.sizes.size()); position-- > 0;) {
    array.strides[sink.axis_at(position)] = std::exchange(stride, stride * array.sizes[sink.axis_at(position)]);
  }
  return array;
}

}  // namespace wavefuse::core
