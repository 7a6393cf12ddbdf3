#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "formats/common/descriptors.hpp"
#include "formats/text/reader.hpp"

namespace wavefuse::plugins {

class TextWriter {
 public:
  TextWriter(const File& file, const Layout& layout)
      : output_(file), dtype_(layout.dtype), columns_(layout.rank() == 2 ? layout.shape[0] : 1) {
    // The space keeps two whole numbers from looking like one with a decimal comma.
    const std::string extension = extension_of(file.path());
    delimiter_ = extension == ".tsv" ? "\t" : extension != ".csv" ? " " : columns_ == 2 ? ", " : ",";
  }

  void append(int64_t count, const void* data) {
    with_type(dtype_, [&](auto zero) {
      const auto* value = static_cast<const decltype(zero)*>(data);
      for (int64_t row = 0; row < count; ++row) {
        for (int64_t column = 0; column < columns_; ++column) {
          put(*value++);
          pending_ += column + 1 < columns_ ? delimiter_ : "\n";
        }
        if (pending_.size() > 1 << 16 || row + 1 == count) output_.write(std::exchange(pending_, {}));
      }
    });
  }
  void commit() { output_.finish(); }

 private:
  // The shortest text that reads back as the same number.
  template <class T>
  void put(T value) {
    std::array<char, 32> digits{};
    const std::string_view number(digits.data(),
                                  std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data());
    pending_ += number == "-nan" ? "nan" : number;
    if (std::is_floating_point_v<T> && number.find_first_of(".en") == std::string_view::npos) pending_ += ".0";
  }
  template <class T>
  void put(std::complex<T> value) {
    put(value.real());
    if (!std::signbit(value.imag()) || std::isnan(value.imag())) pending_ += '+';
    put(value.imag());
    pending_ += 'j';
  }

  OutputFile output_;
  DType dtype_;
  int64_t columns_;
  std::string delimiter_;
  std::string pending_;
};

struct Text {
  static constexpr auto doc = "CSV and text columns, as (columns, rows). `select` picks columns by name or position.";
  static constexpr std::array extensions{".csv", ".tsv", ".txt", ".tab"};
  using Writer = TextWriter;

  struct Reader : LoadedReader {
    explicit Reader(const File& file) { TextValues(file, InputFile(file.path()).read_all()).load(layout_, data_); }
  };

  static void negotiate(const File& file, Layout& layout) {
    if (layout.rank() > 2) {
      fail(text("'", file.path(), "' holds (columns, rows), but '", file.name(), "' has ", layout.rank(), " axes"),
           "reshape it, or write a .npy file");
    }
    layout.order = reversed_order(layout.rank());
  }
};
WAVEFUSE_PLUGIN(format<Text>("text"))

}  // namespace wavefuse::plugins
