// Files of bare, interleaved samples.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "formats/common/datatype.hpp"
#include "formats/common/descriptors.hpp"
#include "formats/common/storage.hpp"

namespace wavefuse::plugins {

struct SampleSource {
  std::string path;
  Datatype type;
  int64_t channels = 1;
  int64_t header_bytes = 0;
  int64_t trailing_bytes = 0;
  Axis time = {};
  int64_t first_sample = 0;
  optional<int64_t> end_sample = {};
};

class SampleReader {
 public:
  SampleReader(const File& file, const SampleSource& source) : file_(file), source_(source), input_(source.path) {
    source.type.describe(layout_);
    int64_t samples = Layout::unknown;
    if (input_.seekable()) {
      const int64_t bytes = input_.size() - source.header_bytes - source.trailing_bytes;
      if (bytes < 0) fail_short(source.path, source.header_bytes + source.trailing_bytes, input_.size());
      samples = bytes / sample_bytes();
      const int64_t end = source.end_sample.value_or(std::max(samples, source.first_sample));
      if (end > samples) fail(text("'", source.path, "' is cut short: it holds ", samples, " samples, and not ", end));
      if (!source.end_sample) warn_of_remainder(bytes);
      samples = end - source.first_sample;
    } else if (source.header_bytes + source.trailing_bytes + source.first_sample > 0 || source.end_sample) {
      fail(text("'", source.path, "' is read only in part, so it must be a regular file"));
    }
    set_channels(layout_, source.channels, samples);
    layout_.axes.back() = source.time;
  }

  const Layout& layout() const { return layout_; }
  std::uint32_t flags() const { return input_.seekable() ? WF_READ_SEEKS | WF_READ_CONCURRENT : 0; }
  void cancel() const noexcept { input_.cancel(); }

  int64_t read(int axis, int64_t start, int64_t count, void* data) const {
    return read_range(layout_, axis, start, count, data, [&](int64_t offset, int64_t bytes, void* to) {
      const int64_t got = input_.read(source_.header_bytes + source_.first_sample * sample_bytes() + offset, bytes, to);
      if (offset == 0) warn_of_header({static_cast<const char*>(to), static_cast<std::size_t>(got)});
      if (!input_.seekable()) warn_of_remainder(got);
      if (source_.type.big_endian) swap_bytes(to, got, layout_.dtype);
      return got;
    });
  }

 private:
  int64_t sample_bytes() const { return layout_.value_bytes() * source_.channels; }

  void warn_of_remainder(int64_t bytes) const {
    if (bytes % sample_bytes() == 0) return;
    file_.warn(text("'", source_.path, "' ends in part of a ", source_.type.name(), " sample, which is left out (",
                    bytes % sample_bytes(), " of ", sample_bytes(), " bytes)"));
  }

  // As when a program that writes WAV is piped in.
  void warn_of_header(std::string_view start) const {
    if (start.size() < 12 || !start.starts_with("RIFF") || start.substr(8, 4) != "WAVE") return;
    file_.warn(text(
        "'", source_.path,
        "' starts with a WAV header, which is read as samples; send raw samples, or use a file or FIFO named .wav"));
  }

  File file_;
  SampleSource source_;
  InputFile input_;
  Layout layout_;
};

// Channels are interleaved. Frames and spectra follow one another.
inline void order_as_bare_samples(Layout& layout) {
  const bool channels = layout.rank() == 2 && layout.shape[0] != Layout::unknown && layout.axes[0].stated == 0 &&
                        layout.axes[0].step == 1 && layout.axes[1].frequency == 0;
  layout.order = channels ? Axes{1, 0} : Axes{};
}

class SampleWriter {
 public:
  SampleWriter(const File& file, const std::string& path, const Layout& layout, Datatype type)
      : output_(file, path), type_(type), row_bytes_(row_bytes(layout)) {}

  void seek(int64_t index) { output_.seek(index * row_bytes_); }
  void append(int64_t count, const void* data) {
    const int64_t bytes = count * row_bytes_;
    if (!type_.big_endian) return output_.write(data, bytes);
    Bytes swapped(static_cast<const std::byte*>(data), static_cast<const std::byte*>(data) + bytes);
    swap_bytes(swapped.data(), bytes, type_.part);
    output_.write(swapped.data(), bytes);
  }
  void commit() { output_.finish(); }

 private:
  OutputFile output_;
  Datatype type_;
  int64_t row_bytes_;
};

}  // namespace wavefuse::plugins
