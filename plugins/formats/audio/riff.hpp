// The chunks of a WAV file. libsndfile believes the sizes in them, and does not say when they are wrong.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "encoding/text.hpp"
#include "formats/audio/lookahead.hpp"
#include "formats/common/storage.hpp"

namespace wavefuse::plugins {

// The chunks that programs put after the samples, four letters each.
inline constexpr std::string_view trailing_tags = "LISTid3 ID3 cue smplinstacidbextiXMLaxml_PMXcartPEAKJUNKauxiRIFF";

inline bool is_trailing_tag(std::string_view tag) {
  for (std::size_t at = 0; at < trailing_tags.size(); at += 4) {
    if (trailing_tags.substr(at, 4) == tag) return true;
  }
  return false;
}

class Riff {
 public:
  // None unless it is a WAV file with a data chunk.
  static optional<Riff> find(Lookahead& input) {
    const std::string kind = input.peek(0, 4);
    if (kind != "RIFF" && kind != "RIFX" && kind != "RF64") return {};
    Riff riff(input, kind == "RIFX");
    std::array<int64_t, 2> sizes{riff.number_at(4), 0};  // of the file and of the data
    for (int64_t at = 12; riff.is_chunk(at) && at < riff.reach(); at = riff.next(at)) {
      const std::string tag = input.peek(at, 4);
      if (tag == "ds64" && kind == "RF64") input.read(at + 8, sizeof sizes, sizes.data());
      if (tag == "auxi") riff.read_auxi(at);
      if (tag != "data") continue;
      riff.is_wide = kind == "RF64";
      riff.offset = at + 8;
      riff.claimed_bytes = riff.is_wide ? sizes[1] : riff.number_at(at + 4);
      if (riff.claimed_bytes < 0 || riff.claimed_bytes > int64_t{1} << 60) riff.claimed_bytes = 0;
      riff.size_ = sizes[0];
      return riff;
    }
    return {};
  }

  bool big_endian;
  bool is_wide = false;  // sizes have 64 bits
  int64_t offset = 0;    // of the samples
  int64_t claimed_bytes = 0;
  optional<double> centre;  // of an IQ recording, in Hz; 0 if it does not say

  // Recorders start with a size of 0, or one near 2^31 or 2^32.
  bool may_be_placeholder() const { return claimed_bytes == 0 || (!is_wide && claimed_bytes >= 0x7fff0000); }

  // Whether only chunks follow a place: up to the end of the file, or to the end that the header gives it.
  bool only_chunks_from(int64_t start) const {
    for (int64_t at = start; at - start < reach(); at = next(at)) {
      if (input_->ends_at(at) || (at > start && at - 8 == size_)) return true;
      if (input_->peek(at, 3) == "TAG" && input_->ends_at(at + 128)) return true;  // an ID3 tag, added as to an MP3
      if (!has_tag(at)) return false;
      if (input_->ends_at(at + 8 + number_at(at + 4))) return true;
    }
    return false;
  }

  // Whether the samples end after so many bytes. An odd count should be followed by a zero, and a last chunk may be cut
  // short.
  bool ends_after(int64_t bytes) const {
    const auto ends = [&](int64_t at) {
      const std::string start = input_->peek(at, 4);
      return is_trailing_tag(start) || start == "ID3\3" || start == "ID3\4" || only_chunks_from(at);
    };
    return ends(offset + bytes) || (bytes % 2 != 0 && ends(offset + bytes + 1));
  }

  // For a size that is not known: where the chunks after the samples start, if that is in this range.
  optional<int64_t> find_trailer(int64_t start, int64_t bytes) const {
    static const auto initials = [] {
      std::array<bool, 256> table{};
      for (std::size_t at = 0; at < trailing_tags.size(); at += 4) table[trailing_tags[at]] = true;
      return table;
    }();
    const std::string block = input_->peek(start, bytes);
    for (std::size_t i = 0; i < block.size(); ++i) {
      // A pipe is waited for only if its last bytes could start a tag.
      if (!initials[static_cast<unsigned char>(block[i])]) continue;
      const std::string_view part = std::string_view(block).substr(i, 4);
      const auto at = start + static_cast<int64_t>(i);
      const bool tag = part.size() == 4
                           ? is_trailing_tag(part)
                           : trailing_tags.find(part) != std::string_view::npos && is_trailing_tag(input_->peek(at, 4));
      if (tag && only_chunks_from(at)) return at;
    }
    return {};
  }

  // Of a file, whose samples take so many bytes.
  void read_trailer(int64_t bytes) {
    for (int64_t at = offset + bytes + bytes % 2; has_tag(at); at = next(at)) {
      if (input_->peek(at, 4) == "auxi") read_auxi(at);
    }
  }

 private:
  Riff(Lookahead& input, bool is_big) : big_endian(is_big), input_(&input) {}

  int64_t reach() const { return input_->file.seekable() ? input_->file.size() + 1 : Lookahead::reach; }

  int64_t number_at(int64_t at) const {
    std::uint32_t number = 0;
    input_->read(at, sizeof number, &number);
    if (big_endian) swap_bytes(&number, sizeof number, DType::uint32);
    return number;
  }

  bool is_chunk(int64_t at) const { return input_->peek(at, 8).size() == 8 && number_at(at) != 0; }

  bool has_tag(int64_t at) const {
    const std::string head = input_->peek(at, 8);
    return head.size() == 8 &&
           std::all_of(head.begin(), head.begin() + 4, [](char each) { return each >= ' ' && each <= '~'; });
  }

  int64_t next(int64_t at) const { return at + 8 + (number_at(at + 4) + 1) / 2 * 2; }

  // Most SDR programs write two times of 16 bytes, and then the centre frequency. SDR Console writes XML.
  void read_auxi(int64_t at) {
    const std::string body = input_->peek(at + 8, std::min<int64_t>(number_at(at + 4), 1 << 16));
    const std::string xml = encoding::to_utf8(body).value_or("");
    constexpr std::string_view key = "RadioCenterFreq=\"";
    double hertz = 0;
    if (const std::size_t found = xml.find(key); found != std::string::npos) {
      std::from_chars(xml.data() + found + key.size(), xml.data() + xml.size(), hertz);
    } else if (!xml.starts_with('<') && body.size() >= 36) {
      hertz = static_cast<double>(number_at(at + 8 + 32));
    }
    centre = std::isfinite(hertz) ? hertz : 0;
  }

  Lookahead* input_;
  int64_t size_ = 0;
};

}  // namespace wavefuse::plugins
