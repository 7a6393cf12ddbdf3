#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "formats/mat/reader.hpp"
#include "formats/mat/reader73.hpp"
#include "formats/mat/writer.hpp"

namespace wavefuse::plugins {

inline bool is_version_73(const File& file) { return MatHeader::of(InputFile(file.path())).is_version_73(); }

class MatReader : public LoadedReader {
 public:
  explicit MatReader(const File& file) : path_(file.path()) {
    if (is_version_73(file)) {
      const Mat73Contents contents(file);
      source_ = contents.source(choose(file, contents));
    } else {
      const MatContents contents(file);
      data_ = contents.load(choose(file, contents));
    }
  }

  std::uint32_t flags() const { return source_ ? std::uint32_t{WF_READ_SEEKS} : LoadedReader::flags(); }

  int64_t read(int axis, int64_t start, int64_t count, void* data) {
    count = source_ ? source_->read(layout_.rank() - 1 - axis, start, count, data)
                    : LoadedReader::read(axis, start, count, data);
    const AroundAxis view(layout_, axis);
    if (is_uint64_) check_fit_int64(data, view.outer * count * view.inner, path_);
    return count;
  }

 private:
  std::size_t choose(const File& file, const MatArrays& arrays) {
    const std::size_t position = arrays.choose(file);
    layout_ = arrays.layouts[position];
    is_uint64_ = arrays.are_uint64[position];
    return position;
  }

  std::string path_;
  bool is_uint64_ = false;
  optional<Hdf5Source> source_;
};

struct Mat {
  static constexpr auto doc = "MATLAB v4, v5 and v7.3 files. `select` picks a variable, or a field such as data.ir.";
  static constexpr std::array extensions{".mat"};
  using Reader = MatReader;
  using Writer = MatWriter;

  static void list(const File& file) {
    is_version_73(file) ? Mat73Contents(file).list(file) : MatContents(file).list(file);
  }

  static void negotiate(const File& file, Layout& layout) {
    const std::string name = variable_name(file);
    const auto allowed = [](unsigned char letter) {
      return letter < 128 && (std::isalnum(letter) != 0 || letter == '_');
    };
    if (name.empty() || name.size() > 63 || !std::all_of(name.begin(), name.end(), allowed) ||
        std::isalpha(name[0]) == 0) {
      fail(text("'", name, "' cannot name a MATLAB variable"), "give the output a 'select' of letters, digits and _",
           "select");
    }
    layout.order = reversed_order(layout.rank());
  }
};
WAVEFUSE_PLUGIN(format<Mat>("mat"))

}  // namespace wavefuse::plugins
