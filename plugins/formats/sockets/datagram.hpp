// Datagrams as GNU Radio's UDP blocks send them.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

namespace wavefuse::plugins {

// Each value is its size. A counter of 64 bits comes first, and in `seq_size` the datagram's size in 16 bits is next.
enum class Header : std::uint8_t { none = 0, seq = 8, seq_size = 16 };

struct Datagram {
  std::uint64_t number = 0;
  std::span<const std::byte> samples;  // none at the end of the stream

  // Nothing if it does not hold a header and whole samples.
  static std::optional<Datagram> parse(std::span<const std::byte> bytes, Header header, std::size_t sample_bytes) {
    const auto skipped = static_cast<std::size_t>(header);
    if (bytes.empty()) return Datagram();
    if (bytes.size() <= skipped || (bytes.size() - skipped) % sample_bytes != 0) return std::nullopt;
    Datagram datagram{.samples = bytes.subspan(skipped)};
    if (header != Header::none) std::memcpy(&datagram.number, bytes.data(), sizeof datagram.number);
    if (header != Header::seq_size) return datagram;
    std::uint16_t size = 0;
    std::memcpy(&size, &bytes[sizeof datagram.number], sizeof size);
    // Senders differ on whether it counts the header.
    return size == bytes.size() || size == datagram.samples.size() ? std::optional(datagram) : std::nullopt;
  }

  // Into the first bytes of the whole datagram.
  static void write_header(std::span<std::byte> bytes, Header header, std::uint64_t number) {
    const auto size = static_cast<std::uint16_t>(bytes.size());
    if (header != Header::none) std::memcpy(bytes.data(), &number, sizeof number);
    if (header == Header::seq_size) std::memcpy(&bytes[sizeof number], &size, sizeof size);
  }
};

}  // namespace wavefuse::plugins
