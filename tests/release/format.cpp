// The format .v1: a rate as a float64, then int16 samples in steps of 1/256.
#include <filesystem>
#include <fstream>

#include "wavefuse/sdk.hpp"

namespace {

using namespace wavefuse::sdk;

struct Counts {
  static constexpr auto doc = "A format of the released SDK.";
  static constexpr std::array extensions{".v1"};
  static constexpr std::int64_t header = sizeof(double);

  static Layout stored(std::int64_t length) { return {.dtype = DType::int16, .shape = {length}, .scale = 1.0 / 256}; }
  static std::int64_t length_of(const File& file) {
    return (static_cast<std::int64_t>(std::filesystem::file_size(file.path())) - header) / 2;
  }

  class Reader {
   public:
    explicit Reader(const File& file) : in_(file.path(), std::ios::binary), layout_(stored(length_of(file))) {
      double rate = 0;
      if (!in_.read(reinterpret_cast<char*>(&rate), header)) fail("it has no header", "write it again");
      layout_.axes = {Axis(1 / rate, "s")};
    }
    const Layout& layout() const { return layout_; }
    std::uint32_t flags() const { return WF_READ_SEEKS; }
    std::int64_t read(int /*axis*/, std::int64_t start, std::int64_t count, void* data) {
      return in_.seekg(header + 2 * start).read(static_cast<char*>(data), 2 * count).gcount() / 2;
    }

   private:
    std::ifstream in_;
    Layout layout_;
  };

  static void list(const File& file) { file.found("counts", stored(length_of(file))); }

  static void negotiate(const File& /*file*/, Layout& layout) {
    if (layout.rank() != 1) fail("it holds one axis");
    layout.dtype = DType::int16;
    layout.scale = 1.0 / 256;
  }

  class Writer {
   public:
    Writer(const File& file, const Layout& layout) : out_(file.writable_path(file.path()), std::ios::binary) {
      const double rate = 1 / layout.axes.at(0).step;
      out_.write(reinterpret_cast<const char*>(&rate), header);
    }
    void append(std::int64_t count, const void* data) { out_.write(static_cast<const char*>(data), 2 * count); }
    void commit() {
      if (!out_.flush()) fail("it could not be written");
    }

   private:
    std::ofstream out_;
  };
};

}  // namespace

WAVEFUSE_PLUGIN(format<Counts>("v1_counts"))
