#include <array>
#include <string>

#include "sigmf/metadata.hpp"

namespace wavefuse::plugins {

struct Sigmf {
  static constexpr auto doc = "SigMF recordings, named by either of their two files.";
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

  struct Reader : SampleReader {
    explicit Reader(const File& file)
        : SampleReader(file,
                       SigmfMetadata(meta_path(file), InputFile(meta_path(file)).read_all()).source(data_path(file))) {}
  };

  static void negotiate(const File& file, Layout& layout) {
    interleave_channels(file, layout, 1 << 24);
    datatype_of(file, layout).encode(file, layout);
  }

  struct Writer : SampleWriter {
    Writer(const File& file, const Layout& layout)
        : SampleWriter(file, data_path(file), layout, datatype_of(file, layout)) {
      OutputFile meta(file, meta_path(file));
      meta.write(SigmfMetadata::describing(layout, datatype_of(file, layout)));
      meta.finish();
    }
  };
};
WAVEFUSE_PLUGIN(format<Sigmf>("sigmf"))

}  // namespace wavefuse::plugins
