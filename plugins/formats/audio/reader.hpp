#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "audio/riff.hpp"
#include "audio/sound_file.hpp"
#include "common/datatype.hpp"

namespace wavefuse::plugins {

class AudioReader {
 public:
  explicit AudioReader(const File& file) : path_(file.path()), input_(path_) {
    open();
    const optional<WavData> data = input_.seekable() ? find_wav_data(input_) : std::nullopt;
    const int64_t held = data ? input_.size() - data->offset : 0;
    if (data && !data->unfinished && data->claimed_bytes > held) fail_short(path_, data->claimed_bytes, held);

    layout_.dtype = sample_type();
    scale_to_unit(layout_);
    const int rate = info_.samplerate;
    if (data && data->unfinished) {
      reopen_as_raw(*data, held);
      file.warn(text("'", path_, "' has a header that was never finished: reading its ", info_.frames,
                     " samples to the end of the file"));
    }
    const bool counted = input_.seekable() && info_.frames != SF_COUNT_MAX;
    set_channels(layout_, info_.channels, counted ? info_.frames : Layout::unknown);
    layout_.axes.back() = Axis(1.0 / rate, "s");
    if (counted) check_last_sample();
  }

  const Layout& layout() const { return layout_; }
  std::uint32_t flags() const {
    return info_.seekable != 0 && layout_.shape.back() != Layout::unknown ? WF_READ_SEEKS : 0;
  }

  int64_t read(int axis, int64_t start, int64_t count, void* data) {
    const int64_t frame_bytes = row_bytes(layout_);
    return read_range(layout_, axis, start, count, data, [&](int64_t offset, int64_t bytes, void* to) {
      return read_frames(offset / frame_bytes, bytes / frame_bytes, to) * frame_bytes;
    });
  }

 private:
  void open() {
    sound_.reset(sf_open_fd(input_.fd(), SFM_READ, &info_, SF_FALSE));
    if (!sound_) fail(text("'", path_, "' cannot be read as WAV or FLAC: ", sf_strerror(nullptr)));
  }

  int encoding() const { return info_.format & SF_FORMAT_SUBMASK; }

  // libsndfile puts 24 bits at the top of an int32.
  DType sample_type() const {
    if (encoding() == SF_FORMAT_PCM_U8) return DType::uint8;
    if (encoding() == SF_FORMAT_PCM_S8 || encoding() == SF_FORMAT_PCM_16) return DType::int16;
    if (encoding() == SF_FORMAT_PCM_24 || encoding() == SF_FORMAT_PCM_32) return DType::int32;
    return encoding() == SF_FORMAT_DOUBLE ? DType::float64 : DType::float32;
  }

  void reopen_as_raw(const WavData& data, int64_t bytes) {
    const bool companded = encoding() == SF_FORMAT_ULAW || encoding() == SF_FORMAT_ALAW;
    const int64_t width = encoding() == SF_FORMAT_PCM_24 ? 3 : companded ? 1 : size_of(layout_.dtype);
    info_.format = SF_FORMAT_RAW | encoding() | (data.big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
    sound_.reset();
    ::lseek(input_.fd(), 0, SEEK_SET);
    open();
    sf_count_t offset = data.offset;
    sf_command(sound_.get(), SFC_SET_RAW_START_OFFSET, &offset, sizeof offset);
    info_.frames = bytes / (width * info_.channels);
    position_ = -1;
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
    int64_t got = 0;
    if (layout_.dtype == DType::uint8) {
      std::vector<short> wide(count * info_.channels);
      got = sf_readf_short(sound, wide.data(), count);
      std::transform(wide.begin(), wide.end(), static_cast<std::uint8_t*>(to),
                     [](short value) { return value / 256 + 128; });
    }
    if (layout_.dtype == DType::int16) got = sf_readf_short(sound, static_cast<short*>(to), count);
    if (layout_.dtype == DType::int32) got = sf_readf_int(sound, static_cast<int*>(to), count);
    if (layout_.dtype == DType::float32) got = sf_readf_float(sound, static_cast<float*>(to), count);
    if (layout_.dtype == DType::float64) got = sf_readf_double(sound, static_cast<double*>(to), count);
    if (sf_error(sound) != SF_ERR_NO_ERROR) fail(text("cannot read '", path_, "': ", sf_strerror(sound)));
    position_ = first + got;
    return got;
  }

  std::string path_;
  InputFile input_;
  SF_INFO info_{};
  SoundFile sound_;
  Layout layout_;
  int64_t position_ = 0;
};

}  // namespace wavefuse::plugins
