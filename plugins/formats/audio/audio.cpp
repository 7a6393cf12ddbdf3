#include <array>

#include "audio/reader.hpp"
#include "audio/writer.hpp"

namespace wavefuse::plugins {

struct Audio {
  static constexpr auto doc = "WAV (8 to 32 bits, float, extensible, RIFX, RF64) and FLAC.";
  static constexpr std::array extensions{".wav", ".wave", ".rf64", ".flac"};
  using Reader = AudioReader;
  using Writer = AudioWriter;

  static void negotiate(const File& file, Layout& layout) { AudioWriter::negotiate(file, layout); }
};
WAVEFUSE_PLUGIN(format<Audio>("audio"))

}  // namespace wavefuse::plugins
