// What a WAV header claims. libsndfile does not say when that differs from what the file holds.
#pragma once

#include <array>
#include <string_view>

#include "common/descriptors.hpp"
#include "common/storage.hpp"

namespace wavefuse::plugins {

struct WavData {
  int64_t offset;
  int64_t claimed_bytes;
  bool big_endian;
  bool unfinished;  // the recorder left a placeholder for the size
};

inline optional<WavData> find_wav_data(const InputFile& input) {
  struct Chunk {
    std::array<char, 4> tag;
    std::uint32_t size;
    bool is(std::string_view name) const { return name == std::string_view(tag.data(), tag.size()); }
  };
  bool big_endian = false;
  const auto chunk_at = [&](int64_t offset) {
    Chunk chunk{};
    input.read(offset, sizeof chunk, &chunk);
    big_endian = big_endian || (offset == 0 && chunk.is("RIFX"));
    if (big_endian) swap_bytes(&chunk.size, sizeof chunk.size, DType::uint32);
    return chunk;
  };
  const Chunk riff = chunk_at(0);
  if (!riff.is("RIFF") && !riff.is("RIFX") && !riff.is("RF64")) return {};

  std::array<int64_t, 2> wide_sizes{};  // RF64's sizes of the file and of the data
  for (int64_t at = 12; at + 8 <= input.size();) {
    const Chunk chunk = chunk_at(at);
    at += 8;
    if (chunk.is("ds64")) input.read(at, sizeof wide_sizes, wide_sizes.data());
    if (chunk.is("data")) {
      const bool wide = riff.is("RF64");
      const int64_t claimed = wide ? wide_sizes[1] : chunk.size;
      const int64_t riff_size = wide ? wide_sizes[0] : riff.size;
      const int64_t held = input.size() - at;
      // Recorders start with a size of 0, or one near 2^31 or 2^32.
      const bool left_zero = claimed == 0 && held > 0 && riff_size != input.size() - 8;
      const bool left_huge = claimed < 0 || (!wide && claimed > held && claimed >= 0x7fff0000);
      return WavData{at, claimed, big_endian, left_zero || left_huge};
    }
    if (chunk.is({"\0\0\0\0", 4})) break;
    at += int64_t{chunk.size} + chunk.size % 2;
  }
  return {};
}

}  // namespace wavefuse::plugins
