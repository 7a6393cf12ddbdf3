#include <array>

#include "formats/audio/reader.hpp"
#include "formats/audio/writer.hpp"

namespace wavefuse::plugins {

struct Audio {
  static constexpr auto doc = "WAV (8 to 32 bits, float, extensible, RIFX, RF64) and FLAC, as audio or as IQ.";
  static constexpr std::array extensions{".wav", ".wave", ".rf64", ".flac"};
  using Reader = AudioReader;
  using Writer = AudioWriter;

  static void negotiate(const File& file, Layout& layout) { AudioWriter::negotiate(file, layout); }
};
WAVEFUSE_PLUGIN(format<Audio>("audio"))

}  // namespace wavefuse::plugins
