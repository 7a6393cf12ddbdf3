// Writes one variable, and keeps the others that the file has.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "formats/common/variables.hpp"
#include "formats/hdf5/copy.hpp"
#include "formats/mat/elements.hpp"
#include "formats/mat/mat_file.hpp"

namespace wavefuse::plugins {

class MatWriter : public CollectingWriter {
 public:
  MatWriter(const File& file, const Layout& layout)
      : CollectingWriter(layout),
        file_(file),
        name_(variable_name(file)),
        failure_(text("cannot write '", file.path(), "'")),
        output_(file) {
    // A file that cannot take the variable is refused now, and not after a long run.
    const bool large = std::count(layout.shape.begin(), layout.shape.end(), Layout::unknown) == 0 &&
                       stored_bytes(layout, file.path()) >= most_in_version_5;
    if (const EarlierFile earlier(file_, output_); earlier.exists() && !is_version_73(earlier))
      others_in(earlier, large);
  }

  void commit() {
    // As scipy.io.savemat does, it writes a vector as a row.
    while (layout_.rank() < 2) layout_.shape.insert(layout_.shape.begin(), 1);
    const EarlierFile earlier(file_, output_);
    const bool large = std::ssize(data_) >= most_in_version_5;
    if (earlier.exists() && is_version_73(earlier)) {
      const Hdf5Lock lock;
      write_version_73(open_copy(earlier, output_, failure_));
    } else if (const auto others = earlier.exists() ? others_in(earlier, large) : std::vector<MatElement>(); !large) {
      write_version_5();
      if (!others.empty()) append_others(earlier, others);
    } else {
      const Hdf5Lock lock;
      create(MAT_FT_MAT73, nullptr);
      write_version_73(Hdf5Id(checked(H5Fopen(output_.path().c_str(), H5F_ACC_RDWR, H5P_DEFAULT), failure_)));
    }
    earlier.check_unchanged();
    output_.finish();
  }

 private:
  static constexpr int64_t most_in_version_5 = int64_t{1} << 31;

  static bool is_version_73(const EarlierFile& earlier) {
    return MatHeader::of(InputFile(earlier.path())).is_version_73();
  }

  const MatType& type() const {
    const DType part = is_complex(layout_.dtype) ? real_type(layout_.dtype) : layout_.dtype;
    return *std::find_if(mat_types.begin(), mat_types.end(), [&](const MatType& each) { return each.dtype == part; });
  }

  // The variables that must be kept.
  std::vector<MatElement> others_in(const EarlierFile& earlier, bool large) const {
    const InputFile input(earlier.path());
    const MatHeader header = MatHeader::of(input);
    if (!header.is_version_5()) earlier.refuse("it is not a MAT file of version 5 to 7.3");
    if (header.is_big_endian()) earlier.refuse("it is big-endian");
    std::vector<MatElement> elements = elements_of(input);
    const int64_t end = elements.empty() ? int64_t{sizeof header} : elements.back().offset + elements.back().bytes;
    if (end > input.size() || end + 8 <= input.size()) earlier.refuse("it is damaged");
    std::erase_if(elements, [&](const MatElement& element) { return name_in(input, element) == name_; });
    if (large && !elements.empty())
      earlier.refuse("a variable of 2 GiB or more needs a file that was saved with -v7.3");
    return elements;
  }

  void create(mat_ft version, matvar_t* variable) const {
    const MatLog log;
    errno = 0;
    MatHandle mat(Mat_CreateVer(output_.path().c_str(), nullptr, version), Mat_Close);
    const bool written = mat && (variable == nullptr || Mat_VarWrite(mat.get(), variable, MAT_COMPRESSION_NONE) == 0) &&
                         Mat_Close(mat.release()) == 0;
    // matio does not check its writes.
    if (errno == ENOSPC || errno == EFBIG || errno == EDQUOT || errno == EIO)
      fail(text(failure_, ": ", std::generic_category().message(errno)));
    MatLog::require(written, failure_);
  }

  void write_version_5() {
    std::vector<std::size_t> dims(layout_.shape.begin(), layout_.shape.end());
    const bool complex = is_complex(layout_.dtype);
    // Complex values are pairs of parts: turning (values, 2) around gives all real parts, then all imaginary ones.
    const auto count = static_cast<int64_t>(data_.size()) / layout_.value_bytes();
    if (complex) data_ = in_c_order({type().dtype, {2, count}, {1, 0}}, count, data_.data());
    mat_complex_split_t split{data_.data(), data_.data() + data_.size() / 2};
    const MatLog log;
    const MatVariable variable(Mat_VarCreate(name_.c_str(), type().mat_class, type().stored, layout_.rank(),
                                             dims.data(), complex ? static_cast<void*>(&split) : data_.data(),
                                             MAT_F_DONT_COPY_DATA | (complex ? MAT_F_COMPLEX : 0)),
                               Mat_VarFree);
    MatLog::require(variable != nullptr, failure_);
    create(MAT_FT_MAT5, variable.get());
  }

  void append_others(const EarlierFile& earlier, const std::vector<MatElement>& others) const {
    int64_t subsystem = 0;
    std::memcpy(&subsystem, MatHeader::of(InputFile(earlier.path())).subsystem.data(), sizeof subsystem);
    OutputFile output = output_.extended();
    int64_t end = output.size();
    for (const MatElement& element : others) {
      if (element.offset == subsystem) output.write(&end, sizeof end, offsetof(MatHeader, subsystem));
      earlier.copy(element.offset, element.bytes, output);
      end += element.bytes;
    }
    output.finish();
  }

  void write_version_73(Hdf5Id root) const {
    if (H5Lexists(root, name_.c_str(), H5P_DEFAULT) > 0) checked(H5Ldelete(root, name_.c_str(), H5P_DEFAULT), failure_);
    // An empty array holds its shape in place of its values.
    const std::uint32_t yes = 1;
    const auto sizes = data_.empty() ? std::vector<hsize_t>{layout_.shape.size()}
                                     : std::vector<hsize_t>(layout_.shape.rbegin(), layout_.shape.rend());
    const Hdf5Id stored = data_.empty() ? Hdf5Id(H5Tcopy(H5T_NATIVE_UINT64)) : memory_type(layout_, "real", "imag");
    const Hdf5Id space(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
    Hdf5Id dataset(
        checked(H5Dcreate2(root, name_.c_str(), stored, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), failure_));
    const void* const values = data_.empty() ? static_cast<const void*>(layout_.shape.data()) : data_.data();
    checked(H5Dwrite(dataset, stored, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), failure_);
    const Hdf5Id word(H5Tcopy(H5T_C_S1));
    H5Tset_size(word, type().name.size());
    write_attribute(dataset, "MATLAB_class", word, type().name.data(), failure_);
    if (data_.empty()) write_attribute(dataset, "MATLAB_empty", H5T_NATIVE_UINT32, &yes, failure_);
    checked(H5Dclose(dataset.release()), failure_);
    checked(H5Fclose(root.release()), failure_);
  }

  File file_;
  std::string name_;
  std::string failure_;
  LibraryOutput output_;
};

}  // namespace wavefuse::plugins
