#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <vector>

#include "common/library_output.hpp"
#include "mat/reader.hpp"

namespace wavefuse::plugins {

class MatWriter : public CollectingWriter {
 public:
  MatWriter(const File& file, const Layout& layout) : CollectingWriter(layout), file_(file), output_(file) {}

  void commit() {
    // As scipy.io.savemat does, it writes a vector as a row.
    std::vector<std::size_t> dims(layout_.shape.begin(), layout_.shape.end());
    while (dims.size() < 2) dims.insert(dims.begin(), 1);
    const bool complex = is_complex(layout_.dtype);
    const DType part = complex ? real_type(layout_.dtype) : layout_.dtype;
    const MatType& type =
        *std::find_if(mat_types.begin(), mat_types.end(), [&](const MatType& each) { return each.dtype == part; });
    // Complex values are pairs of parts: turning (values, 2) around gives all real parts, then all imaginary ones.
    const auto count = static_cast<int64_t>(data_.size()) / layout_.value_bytes();
    if (complex) data_ = in_c_order({part, {2, count}, {1, 0}}, count, data_.data());
    mat_complex_split_t split{data_.data(), data_.data() + data_.size() / 2};

    const MatLog log;
    const bool large = data_.size() >= std::size_t{1} << 31;
    MatHandle mat(Mat_CreateVer(output_.path().c_str(), nullptr, large ? MAT_FT_MAT73 : MAT_FT_MAT5), Mat_Close);
    const MatVariable variable(
        Mat_VarCreate(variable_name(file_).c_str(), type.mat_class, type.stored, static_cast<int>(dims.size()),
                      dims.data(), complex ? static_cast<void*>(&split) : data_.data(),
                      MAT_F_DONT_COPY_DATA | (complex ? MAT_F_COMPLEX : 0)),
        Mat_VarFree);
    errno = 0;
    const bool written = mat && variable && Mat_VarWrite(mat.get(), variable.get(), MAT_COMPRESSION_NONE) == 0 &&
                         Mat_Close(mat.release()) == 0;
    // matio does not check its writes.
    if (errno == ENOSPC || errno == EFBIG || errno == EDQUOT || errno == EIO) {
      fail(text("cannot write '", file_.path(), "': ", std::generic_category().message(errno)));
    }
    MatLog::require(written, text("cannot write '", file_.path(), "'"));
    output_.finish();
  }

 private:
  File file_;
  LibraryOutput output_;
};

struct Mat {
  static constexpr auto doc = "MATLAB v4, v5 and v7.3 files. `select` picks a variable, or a field such as data.ir.";
  static constexpr std::array extensions{".mat"};
  using Writer = MatWriter;

  struct Reader : LoadedReader {
    explicit Reader(const File& file) {
      const MatContents contents(file);
      const std::size_t position = choose_variable(file, contents.names, file.select());
      layout_ = contents.layouts[position];
      data_ = contents.load(position);
    }
  };

  static void list(const File& file) {
    const MatContents contents(file);
    for (std::size_t i = 0; i < contents.names.size(); ++i) file.found(contents.names[i], contents.layouts[i]);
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
