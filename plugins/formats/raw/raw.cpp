#include <array>
#include <string>

#include "formats/common/samples.hpp"

namespace wavefuse::plugins {

struct Raw {
  static constexpr auto doc = "Samples with no header, described by `format` or by the extension. Pipes use it too.";
  static constexpr std::array extensions{"", ".cu8", ".cs8", ".cs16", ".cf32", ".cfile"};
  static constexpr std::array datatypes{"", "cu8", "ci8", "ci16_le", "cf32_le", "cf32_le"};

  static optional<Datatype> datatype_of(const File& file) {
    const auto position =
        std::find(extensions.begin(), extensions.end(), extension_of(file.path())) - extensions.begin();
    const optional<Datatype> implied =
        position < std::ssize(extensions) ? Datatype::find(datatypes.at(position)) : std::nullopt;
    return file.format().empty() || (implied && file.inherits_format()) ? implied : Datatype::named(file.format());
  }

  struct Reader : SampleReader {
    explicit Reader(const File& file) : SampleReader(file, source(file)) {}

    static SampleSource source(const File& file) {
      const optional<Datatype> type = datatype_of(file);
      if (type) return {file.path(), *type};
      fail(text(file.path() == "-" ? "standard input" : "'" + file.path() + "'", " has no header, so '", file.name(),
                "' needs a 'format'"),
           "add one to the input, such as 'format: ci16_le' or 'format: cu8'");
    }
  };

  static void negotiate(const File& file, Layout& layout) {
    datatype_of(file).value_or(Datatype::holding(layout)).encode(file, layout);
    order_as_bare_samples(layout);
  }

  struct Writer : SampleWriter {
    Writer(const File& file, const Layout& layout)
        : SampleWriter(file, file.path(), layout, datatype_of(file).value_or(Datatype::holding(layout))) {}
  };
};
WAVEFUSE_PLUGIN(format<Raw>("raw"))

}  // namespace wavefuse::plugins
