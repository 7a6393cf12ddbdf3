#include <array>
#include <span>
#include <string>

#include "formats/sigmf/metadata.hpp"
#include "wavefuse/sdk/annotations.hpp"

namespace wavefuse::plugins {

struct Sigmf {
  static constexpr auto doc =
      "SigMF recordings, named by either of their two files. `select: annotations` reads those.";
  static constexpr std::array extensions{".sigmf-meta", ".sigmf-data"};

  // One of the pair, in the same letter case as the name that was given.
  static std::string meta_path(const File& file) { return companion(file.path(), "meta", "META"); }
  static std::string data_path(const File& file) { return companion(file.path(), "data", "DATA"); }
  static std::string companion(const std::string& path, const char* lower, const char* upper) {
    if (lower_case(path).ends_with(lower)) return path;
    return path.substr(0, path.size() - 4) + (path.back() == 'A' ? upper : lower);
  }

  static Datatype datatype_of(const File& file, const Layout& layout) {
    return file.format().empty() ? Datatype::holding(layout) : Datatype::named(file.format());
  }

  // The samples, or with `select: annotations` those as (2, annotations).
  class Reader : public LoadedReader {
   public:
    explicit Reader(const File& file) {
      const SigmfMetadata metadata(meta_path(file), InputFile(meta_path(file)).read_all());
      const auto open = [&]() -> const Layout& {
        return samples_.emplace(file, metadata.source(file, data_path(file))).layout();
      };
      if (file.select() != "annotations") {
        layout_ = open();
        return;
      }
      const std::vector<int64_t> ranges = metadata.annotations([&] { return open().shape.back(); });
      samples_.reset();
      layout_ = {DType::int64, {2, std::ssize(ranges) / 2}, {1, 0}};
      const auto bytes = std::as_bytes(std::span(ranges));
      data_.assign(bytes.begin(), bytes.end());
    }

    std::uint32_t flags() const { return samples_ ? samples_->flags() : LoadedReader::flags(); }
    void cancel() const noexcept {
      if (samples_) samples_->cancel();
    }
    int64_t read(int axis, int64_t start, int64_t count, void* data) const {
      return samples_ ? samples_->read(axis, start, count, data) : LoadedReader::read(axis, start, count, data);
    }

   private:
    optional<SampleReader> samples_;
  };

  static void negotiate(const File& file, Layout& layout) {
    interleave_channels(file, layout, 1 << 24);
    datatype_of(file, layout).encode(file, layout);
  }

  class Writer : public SampleWriter {
   public:
    Writer(const File& file, const Layout& layout)
        : SampleWriter(file, data_path(file), layout, datatype_of(file, layout)),
          layout_(layout),
          stored_(datatype_of(file, layout)),
          meta_(file, meta_path(file)) {}

    void annotate(int64_t start, int64_t count, const std::string& label) {
      annotations_.push_back({start, count, label});
    }
    void commit() {
      SampleWriter::commit();
      meta_.write(SigmfMetadata::describing(layout_, stored_, std::move(annotations_)));
      meta_.finish();
    }

   private:
    Layout layout_;
    Datatype stored_;
    OutputFile meta_;
    std::vector<Annotation> annotations_;
  };
};
WAVEFUSE_PLUGIN(annotating_format<Sigmf>("sigmf"))

}  // namespace wavefuse::plugins
