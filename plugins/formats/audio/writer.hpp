#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "formats/audio/sound_file.hpp"
#include "formats/common/datatype.hpp"
#include "formats/common/library_output.hpp"
#include "formats/common/storage.hpp"

namespace wavefuse::plugins {

class AudioWriter {
 public:
  static void negotiate(const File& file, Layout& layout) {
    if (is_complex(layout.dtype)) {
      fail(text("'", file.path(), "' holds real samples, but '", file.name(), "' is complex"),
           "take the real part with 'expr: real(_)', or write SigMF or .npy");
    }
    interleave_channels(file, layout, is_flac(file) ? 8 : 1024);
    const double rate = rate_of(layout).value_or(0);
    if (rate < 0.5 || rate > (is_flac(file) ? 655350 : 2e9)) {
      fail(text("'", file.path(), "' needs a sample rate that it can hold, and '", file.name(), "' has ",
                rate == 0 ? "none" : text(rate, " Hz")),
           "give the input a 'rate', and end with a time signal");
    }
    if (packs_24_bits(file, layout)) {
      layout.dtype = DType::int32;
      layout.scale = 0x1p-23;
    } else {
      datatype_of(file, layout).encode(file, layout);
    }
  }

  AudioWriter(const File& file, const Layout& layout)
      : file_(file), output_(file), dtype_(layout.dtype), packed_(layout.scale == 0x1p-23) {
    const double rate = rate_of(layout).value_or(0);
    info_.samplerate = static_cast<int>(std::lround(rate));
    if (info_.samplerate != rate)
      file.warn(text("'", file.path(), "' holds a whole sample rate: ", rate, " Hz becomes ", info_.samplerate));
    info_.channels = layout.rank() == 2 ? static_cast<int>(layout.shape[0]) : 1;
    const int64_t samples = layout.shape.back();
    // libsndfile's RF64 becomes a WAV file if it stays small. Its plain float WAV has a chunk that SciPy warns of.
    const bool as_rf64 = samples == Layout::unknown || samples * row_bytes(layout) > 0xffff0000 || !is_integer(dtype_);
    info_.format = (is_flac(file) ? SF_FORMAT_FLAC : as_rf64 ? SF_FORMAT_RF64 : SF_FORMAT_WAV) | encoding();

    sound_.reset(sf_open(output_.path().c_str(), SFM_WRITE, &info_));
    if (!sound_) fail(text("cannot write '", file.path(), "': ", sf_strerror(nullptr)));
    if (as_rf64) sf_command(sound_.get(), SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);
  }

  void append(int64_t count, const void* data) {
    SNDFILE* const sound = sound_.get();
    int64_t done = 0;
    if (dtype_ == DType::float32) done = sf_writef_float(sound, static_cast<const float*>(data), count);
    if (dtype_ == DType::float64) done = sf_writef_double(sound, static_cast<const double*>(data), count);
    if (is_integer(dtype_)) done = sf_writef_int(sound, full_scale(count * info_.channels, data).data(), count);
    if (done != count) fail(text("cannot write '", file_.path(), "': ", sf_strerror(sound)));
  }

  void commit() {
    sf_command(sound_.get(), SFC_UPDATE_HEADER_NOW, nullptr, 0);
    errno = 0;
    // libsndfile does not report the failure of the last writes, which it makes as it closes.
    if (sf_close(sound_.release()) != 0 || errno == ENOSPC || errno == EFBIG || errno == EDQUOT) {
      fail(text("cannot write '", file_.path(), "': ", std::generic_category().message(errno)));
    }
    output_.finish();
    if (clipped_ > 0) file_.warn(text(clipped_, " samples of '", file_.name(), "' were clipped to fit 24 bits"));
  }

 private:
  static bool is_flac(const File& file) { return extension_of(file.path()) == ".flac"; }

  static bool packs_24_bits(const File& file, const Layout& layout) {
    if (file.format().empty()) return is_flac(file) && layout.dtype != DType::int16;
    return lower_case(file.format()) == "ri24_le" || lower_case(file.format()) == "ri24";
  }

  static Datatype datatype_of(const File& file, const Layout& layout) {
    const bool as_is = layout.dtype == DType::int16 || layout.dtype == DType::int32 || layout.dtype == DType::uint8;
    if (file.format().empty()) return {false, as_is ? layout.dtype : real_type(layout.dtype)};
    const Datatype type = Datatype::named(file.format());
    const bool in_wav = type.part != DType::int8 && type.part != DType::uint16 && type.part != DType::uint32;
    const bool in_flac = type.part == DType::int8 || type.part == DType::int16;
    if (type.complex || type.big_endian || !(is_flac(file) ? in_flac : in_wav)) {
      fail(text("'", file.path(), "' cannot hold ", type.name(), " samples"),
           is_flac(file) ? "use ri8, ri16_le or ri24_le" : "use ru8, ri16_le, ri24_le, ri32_le, rf32_le or rf64_le",
           "format");
    }
    return type;
  }

  int encoding() const {
    if (dtype_ == DType::uint8) return SF_FORMAT_PCM_U8;
    if (dtype_ == DType::int8) return SF_FORMAT_PCM_S8;
    if (dtype_ == DType::int16) return SF_FORMAT_PCM_16;
    if (dtype_ == DType::int32) return packed_ ? SF_FORMAT_PCM_24 : SF_FORMAT_PCM_32;
    return dtype_ == DType::float32 ? SF_FORMAT_FLOAT : SF_FORMAT_DOUBLE;
  }

  // libsndfile takes integers of any width at the top of an int.
  std::vector<int> full_scale(int64_t count, const void* data) {
    std::vector<int> wide(count);
    const auto widen = [&](const auto* values, int offset, int bits) {
      const int64_t limit = int64_t{1} << (bits - 1);
      for (int64_t i = 0; i < count; ++i) {
        const int64_t value = int64_t{values[i]} - offset;
        clipped_ += value < -limit || value >= limit ? 1 : 0;
        wide[i] = static_cast<int>(std::clamp(value, -limit, limit - 1) * (int64_t{1} << (32 - bits)));
      }
    };
    if (dtype_ == DType::uint8) widen(static_cast<const std::uint8_t*>(data), 128, 8);
    if (dtype_ == DType::int8) widen(static_cast<const std::int8_t*>(data), 0, 8);
    if (dtype_ == DType::int16) widen(static_cast<const std::int16_t*>(data), 0, 16);
    if (dtype_ == DType::int32) widen(static_cast<const std::int32_t*>(data), 0, packed_ ? 24 : 32);
    return wide;
  }

  File file_;
  LibraryOutput output_;
  DType dtype_;
  bool packed_;
  SF_INFO info_{};
  SoundFile sound_;
  int64_t clipped_ = 0;
};

}  // namespace wavefuse::plugins
