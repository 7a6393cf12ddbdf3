// How far a WAV file's samples really reach, whatever its header claims.
#pragma once

#include <algorithm>
#include <string>

#include "formats/audio/riff.hpp"

namespace wavefuse::plugins {

// The bytes of samples in a regular file.
inline int64_t measure_wav(const File& file, Lookahead& input, const Riff& riff) {
  const int64_t claimed = riff.claimed_bytes;
  const int64_t held = input.file.size() - riff.offset;
  if (claimed > held && !riff.may_be_placeholder()) fail_short(file.path(), claimed, held);
  // A size of 32 bits wraps at 4 GiB.
  for (int64_t bytes = claimed; bytes <= held; bytes += int64_t{1} << 32) {
    if (riff.ends_after(bytes)) return bytes;
  }
  constexpr int64_t tail = 1 << 22;
  const int64_t start = std::max(held - tail, claimed < held ? claimed : 0);
  if (claimed > 0 && claimed < held && held - claimed < 4096) {
    // Zeros may fill the last block of a file, or be silence.
    const std::string rest = input.peek(riff.offset + claimed, held - claimed);
    if (rest.find_first_not_of('\0') == std::string::npos) {
      if (rest.size() >= 8)
        file.warn(
            text("'", file.path(), "' has ", rest.size(), " bytes of zeros after its samples, which are left out"));
      return claimed;
    }
  }
  return riff.find_trailer(riff.offset + start, tail).value_or(input.file.size()) - riff.offset;
}

// The same for a pipe, found out as it is read.
class WavStream {
 public:
  WavStream(const File& file, Lookahead& input, const Riff& riff) : file_(file), input_(input), riff_(riff) {}

  // `offset` counts from the first sample.
  int64_t read(int64_t offset, int64_t bytes, void* data) {
    int64_t done = 0;
    for (int64_t got = 1; got > 0 && done < bytes; done += got) {
      const int64_t at = riff_.offset + offset + done;
      input_.forget_before(at - 1);
      got = input_.read(at, available(offset + done, std::min<int64_t>(bytes - done, 1 << 20)),
                        static_cast<char*>(data) + done);
    }
    return done;
  }

 private:
  // How many of the next `bytes` after the first `done` are samples.
  int64_t available(int64_t done, int64_t bytes) {
    const int64_t claimed = riff_.claimed_bytes;
    if (!end_ && !past_claim_ && done + bytes > claimed && has(claimed)) {
      if (riff_.ends_after(claimed)) {
        end_ = claimed;
      } else if (past_claim_ = true; !riff_.may_be_placeholder()) {
        file_.warn(text("'", file_.path(), "' goes on after the ", claimed,
                        " bytes of samples that its header claims: reading to its end"));
      }
    }
    if (!end_ && (past_claim_ || riff_.may_be_placeholder())) {
      if (const optional<int64_t> trailer = riff_.find_trailer(riff_.offset + done, bytes))
        end_ = *trailer - riff_.offset;
    }
    if (!end_ && !has(done + bytes)) {
      end_ = input_.end() - riff_.offset;
      if (*end_ < claimed && !riff_.may_be_placeholder())
        file_.warn(text("'", file_.path(), "' ended after ", *end_, " of the ", claimed,
                        " bytes of samples that its header claims"));
    }
    return end_ ? std::clamp<int64_t>(*end_ - done, 0, bytes) : bytes;
  }

  bool has(int64_t bytes) { return !input_.peek(riff_.offset + bytes - 1, 1).empty(); }

  File file_;
  Lookahead& input_;
  const Riff& riff_;
  bool past_claim_ = false;
  optional<int64_t> end_;
};

}  // namespace wavefuse::plugins
