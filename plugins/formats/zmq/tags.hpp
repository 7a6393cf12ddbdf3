// What GNU Radio's ZeroMQ blocks put before the samples with `pass_tags`.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

namespace wavefuse::plugins {

class TaggedMessage {
 public:
  // Nothing if it has no such header, or one that is cut short or holds an unknown type.
  static std::optional<TaggedMessage> parse(std::span<const std::byte> bytes) {
    TaggedMessage message(bytes);
    if (message.native<std::uint16_t>() != 0x5FF0 || message.big_endian(1) != 1) return std::nullopt;
    message.offset_ = message.native<std::uint64_t>();
    for (auto tags = message.native<std::uint64_t>(); tags > 0 && message.valid_; --tags) {
      message.take(sizeof(std::uint64_t));
      message.skip_values(3);  // its key, value and source
    }
    return message.valid_ ? std::optional(message) : std::nullopt;
  }

  // Of its first sample, in the sender's stream.
  std::uint64_t offset() const { return offset_; }
  std::span<const std::byte> samples() const { return rest_; }

 private:
  explicit TaggedMessage(std::span<const std::byte> bytes) : rest_(bytes) {}

  std::span<const std::byte> take(std::uint64_t count) {
    valid_ = valid_ && count <= rest_.size();
    const auto taken = rest_.first(valid_ ? count : 0);
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  template <class Number>
  Number native() {
    Number value = 0;
    if (const auto bytes = take(sizeof value); valid_) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  std::uint64_t big_endian(int bytes) {
    std::uint64_t value = 0;
    for (const std::byte each : take(bytes)) value = value << 8U | static_cast<std::uint8_t>(each);
    return value;
  }

  // Each starts with its type. One that holds others is followed by them.
  void skip_values(std::uint64_t count) {
    enum : std::uint8_t { symbol = 2, pair = 7, vector = 8, dictionary = 9, uniform = 10, tuple = 12 };
    static constexpr std::array<int, 14> plain_bytes{0, 0, 0, 4, 8, 16, 0, 0, 0, 0, 0, 8, 0, 8};
    for (; count > 0 && valid_; --count) {
      const std::uint64_t type = big_endian(1);
      valid_ = valid_ && type < plain_bytes.size();
      if (valid_) take(plain_bytes.at(type));
      if (type == symbol) take(big_endian(2));
      if (type == pair || type == dictionary) count += 2;
      if (type == vector || type == tuple) count += big_endian(4);
      if (type == uniform) skip_uniform_vector();
    }
  }

  void skip_uniform_vector() {
    static constexpr std::array<int, 12> element_bytes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16};
    const std::uint64_t type = big_endian(1);
    const std::uint64_t length = big_endian(4);
    take(big_endian(1));  // padding
    valid_ = valid_ && type < element_bytes.size();
    if (valid_) take(length * element_bytes.at(type));
  }

  std::span<const std::byte> rest_;
  std::uint64_t offset_ = 0;
  bool valid_ = true;
};

}  // namespace wavefuse::plugins
