#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "formats/audio/iq.hpp"
#include "formats/audio/virtual_file.hpp"
#include "formats/audio/wav_data.hpp"

namespace wavefuse::plugins {

class AudioReader {
 public:
  explicit AudioReader(const File& file) : file_(file), path_(file.path()), input_(path_) {
    if (input_.file.seekable()) {
      open_file();
    } else {
      open_pipe();
    }
    const bool iq = holds_iq(file, info_.channels, sample_type(), riff_ && riff_->centre);
    Datatype{iq, sample_type()}.describe(layout_);
    const bool counted = input_.file.seekable() && info_.frames != SF_COUNT_MAX;
    set_channels(layout_, info_.channels / (iq ? 2 : 1), counted ? info_.frames : Layout::unknown);
    layout_.axes.back() = Axis(1.0 / info_.samplerate, "s");
    if (iq && riff_) layout_.axes.back().centre = riff_->centre.value_or(0);
    if (counted) check_last_sample();
  }
  // Its parts point at each other.
  AudioReader(const AudioReader&) = delete;
  AudioReader& operator=(const AudioReader&) = delete;

  const Layout& layout() const { return layout_; }
  std::uint32_t flags() const {
    return info_.seekable != 0 && layout_.shape.back() != Layout::unknown ? WF_READ_SEEKS : 0;
  }

  void cancel() const noexcept { input_.file.cancel(); }

  int64_t read(int axis, int64_t start, int64_t count, void* data) {
    const int64_t frame_bytes = row_bytes(layout_);
    return read_range(layout_, axis, start, count, data, [&](int64_t offset, int64_t bytes, void* to) {
      return read_frames(offset / frame_bytes, bytes / frame_bytes, to) * frame_bytes;
    });
  }

 private:
  void adopt(SoundFile sound) {
    if (!sound) fail(text("'", path_, "' cannot be read as WAV or FLAC: ", sf_strerror(nullptr)));
    sound_ = std::move(sound);
  }

  void open_directly() { adopt(SoundFile(sf_open_fd(input_.file.fd(), SFM_READ, &info_, SF_FALSE))); }

  VirtualFile::Fetch bytes_from(int64_t start) {
    return [this, start](int64_t at, int64_t count, void* to) { return input_.read(start + at, count, to); };
  }

  void open_file() {
    riff_ = Riff::find(input_);
    if (!riff_) return open_directly();
    const int64_t claimed = riff_->claimed_bytes;
    const int64_t bytes = measure_wav(file_, input_, *riff_);
    // Beyond the size that is claimed, libsndfile would take samples for chunks.
    const int64_t shown = riff_->offset + std::min(bytes, claimed) + claimed % 2;
    adopt(virtual_.open(std::min(shown, input_.file.size()), bytes_from(0), info_));
    riff_->read_trailer(bytes);
    if (input_.peek(riff_->offset + bytes + bytes % 2, 4) == "RIFF")
      file_.warn(text("'", path_, "' has a second WAV file joined to its end, which is left out"));
    if (bytes == claimed) return;
    if (!is_plain()) {
      file_.warn(text("'", path_, "' holds ", bytes, " bytes of compressed samples, but its header claims ", claimed,
                      ": reading ", info_.frames, " samples"));
      return;
    }
    const int64_t claimed_frames = info_.frames;
    reopen_as_raw(bytes, bytes_from(riff_->offset));
    if (info_.frames == claimed_frames && !riff_->may_be_placeholder()) return;
    const bool wrapped = bytes > claimed && (bytes - claimed) % (int64_t{1} << 32) == 0;
    file_.warn(text("'", path_, "' has a header ", wrapped ? "whose size wrapped at 4 GiB" : "that was never finished",
                    ": reading all its ", info_.frames, " samples"));
  }

  void open_pipe() {
    if (extension_of(path_) == ".flac") return open_directly();
    riff_ = Riff::find(input_);
    if (!riff_) fail(text("'", path_, "' cannot be read as WAV: it does not start with a WAV header"));
    // libsndfile looks beyond the samples, which must not drain the pipe.
    const auto in_order = [this](int64_t at, int64_t count, void* to) {
      if (sound_) input_.forget_before(at);
      return at <= input_.end() ? input_.read(at, count, to) : 0;
    };
    adopt(virtual_.open(riff_->offset + riff_->claimed_bytes, in_order, info_));
    if (!is_plain()) return;
    stream_.emplace(file_, input_, *riff_);
    reopen_as_raw(int64_t{1} << 60,
                  [this](int64_t at, int64_t count, void* to) { return stream_->read(at, count, to); });
  }

  int encoding() const { return info_.format & SF_FORMAT_SUBMASK; }

  // libsndfile puts 24 bits at the top of an int32.
  DType sample_type() const {
    if (encoding() == SF_FORMAT_PCM_U8) return DType::uint8;
    if (encoding() == SF_FORMAT_PCM_S8 || encoding() == SF_FORMAT_PCM_16) return DType::int16;
    if (encoding() == SF_FORMAT_PCM_24 || encoding() == SF_FORMAT_PCM_32) return DType::int32;
    return encoding() == SF_FORMAT_DOUBLE ? DType::float64 : DType::float32;
  }

  // Whether each sample has bytes of its own.
  bool is_plain() const {
    return (encoding() >= SF_FORMAT_PCM_S8 && encoding() <= SF_FORMAT_DOUBLE) || encoding() == SF_FORMAT_ULAW ||
           encoding() == SF_FORMAT_ALAW;
  }

  void reopen_as_raw(int64_t bytes, VirtualFile::Fetch fetch) {
    info_.format = SF_FORMAT_RAW | encoding() | (riff_->big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
    sound_.reset();
    adopt(virtual_.open(bytes, std::move(fetch), info_));
  }

  // A compressed file's size does not show whether its header tells the truth.
  void check_last_sample() {
    if ((info_.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_FLAC || info_.frames == 0) return;
    Bytes frame(row_bytes(layout_));
    if (read_frames(info_.frames - 1, 1, frame.data()) != 1) {
      fail(text("'", path_, "' is cut short: its header claims ", info_.frames, " samples"));
    }
  }

  int64_t read_frames(int64_t first, int64_t count, void* to) {
    SNDFILE* const sound = sound_.get();
    if (first != position_ && sf_seek(sound, first, SEEK_SET) != first) return 0;
    const DType type = sample_type();
    int64_t got = 0;
    if (type == DType::uint8) {
      std::vector<short> wide(count * info_.channels);
      got = sf_readf_short(sound, wide.data(), count);
      std::transform(wide.begin(), wide.end(), static_cast<std::uint8_t*>(to),
                     [](short value) { return value / 256 + 128; });
    }
    if (type == DType::int16) got = sf_readf_short(sound, static_cast<short*>(to), count);
    if (type == DType::int32) got = sf_readf_int(sound, static_cast<int*>(to), count);
    if (type == DType::float32) got = sf_readf_float(sound, static_cast<float*>(to), count);
    if (type == DType::float64) got = sf_readf_double(sound, static_cast<double*>(to), count);
    virtual_.rethrow();
    if (sf_error(sound) != SF_ERR_NO_ERROR) fail(text("cannot read '", path_, "': ", sf_strerror(sound)));
    position_ = first + got;
    return got;
  }

  File file_;
  std::string path_;
  Lookahead input_;
  optional<Riff> riff_;
  optional<WavStream> stream_;
  VirtualFile virtual_;
  SF_INFO info_{};
  SoundFile sound_;
  Layout layout_;
  int64_t position_ = 0;
};

}  // namespace wavefuse::plugins
