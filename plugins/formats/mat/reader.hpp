// Files of version 4 and 5, which matio reads.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "formats/mat/elements.hpp"
#include "formats/mat/mat_file.hpp"

namespace wavefuse::plugins {

class MatContents : public MatArrays {
 public:
  explicit MatContents(const File& file) : path_(file.path()), size_(InputFile(path_).size()) {
    mat_.reset(Mat_Open(path_.c_str(), MAT_ACC_RDONLY));
    MatLog::require(mat_ != nullptr, text("'", path_, "' cannot be read as a MAT file"));
    if (Mat_GetVersion(mat_.get()) == MAT_FT_MAT5) check_complete();
    while (const MatVariable variable{Mat_VarReadNextInfo(mat_.get()), Mat_VarFree}) {
      if (variable->name == nullptr) continue;
      visit(variable.get(), variable->name, 0,
            [&](const std::string& name, const matvar_t& array, const Layout& layout) {
              add(name, layout, array.class_type == MAT_C_UINT64);
            });
    }
  }

  Bytes load(std::size_t position) const {
    const std::string top = names[position].substr(0, names[position].find_first_of(".({"));
    check_size(top);
    const MatLog log;
    const MatVariable variable(Mat_VarRead(mat_.get(), top.c_str()), Mat_VarFree);
    optional<Bytes> data;
    visit(variable.get(), top, 0, [&](const std::string& name, const matvar_t& array, const Layout& layout) {
      if (name == names[position]) data = values_of(array, layout);
    });
    MatLog::require(data.has_value(), text("cannot read '", names[position], "' from '", path_, "'"));
    return std::move(*data);
  }

 private:
  template <class Found>
  static void visit(matvar_t* variable, const std::string& name, int depth, const Found& found) {
    if (variable == nullptr || variable->dims == nullptr || depth > 32) return;
    const auto* const type = std::find_if(mat_types.begin(), mat_types.end(),
                                          [&](const MatType& each) { return each.mat_class == variable->class_type; });
    if (type != mat_types.end() && variable->rank <= WF_MAX_RANK) {
      Layout layout{type->dtype, Sizes(variable->dims, variable->dims + variable->rank),
                    reversed_order(variable->rank)};
      layout.pairs = variable->isComplex != 0 && is_integer(type->dtype);
      if (variable->isComplex != 0 && !layout.pairs) layout.dtype = complex_type(type->dtype);
      return found(name, *variable, layout);
    }
    const bool is_cell = variable->class_type == MAT_C_CELL;
    if ((!is_cell && variable->class_type != MAT_C_STRUCT) || variable->data == nullptr) return;
    const std::size_t fields = is_cell ? 1 : Mat_VarGetNumberOfFields(variable);
    const std::size_t members = variable->nbytes / sizeof(void*);
    for (std::size_t i = 0; fields > 0 && i < members; ++i) {
      const std::string part = is_cell ? text("{", i + 1, "}")
                                       : text(members > fields ? text("(", i / fields + 1, ")") : "", ".",
                                              Mat_VarGetStructFieldnames(variable)[i % fields]);
      visit(static_cast<matvar_t**>(variable->data)[i], name + part, depth + 1, found);
    }
  }

  // matio does not notice when a version 5 file ends inside a variable.
  void check_complete() const {
    for (const MatElement& element : elements_of(InputFile(path_))) {
      if (element.bytes > size_ - element.offset) fail_short(path_, element.bytes - 8, size_ - element.offset - 8);
    }
  }

  // matio reads a whole variable. Each of its values takes at least a byte, before compression.
  void check_size(const std::string& top) const {
    const MatVariable variable(Mat_VarReadInfo(mat_.get(), top.c_str()), Mat_VarFree);
    const bool packed = variable && variable->compression != MAT_COMPRESSION_NONE;
    visit(variable.get(), top, 0, [&](const std::string&, const matvar_t&, const Layout& layout) {
      const int64_t bytes = stored_bytes(layout, path_);
      if (bytes / layout.value_bytes() > size_ * (packed ? deflate_ratio : 1)) fail_short(path_, bytes, size_);
    });
  }

  optional<Bytes> values_of(const matvar_t& array, const Layout& layout) const {
    const int64_t bytes = stored_bytes(layout, path_);
    const int64_t parts = array.isComplex != 0 ? 2 : 1;
    if (bytes == 0) return Bytes();
    if (array.data == nullptr || static_cast<int64_t>(array.nbytes) * parts != bytes) return {};
    const auto* const first = static_cast<const std::byte*>(array.data);
    if (parts == 1) return Bytes(first, first + bytes);

    const auto& split = *static_cast<const mat_complex_split_t*>(array.data);
    const int64_t width = layout.value_bytes() / 2;
    Bytes joined(bytes);
    for (int64_t at = 0; at < bytes / 2; at += width) {
      std::memcpy(&joined[2 * at], static_cast<const std::byte*>(split.Re) + at, width);
      std::memcpy(&joined[2 * at + width], static_cast<const std::byte*>(split.Im) + at, width);
    }
    return joined;
  }

  MatLog log_;
  std::string path_;
  int64_t size_;
  MatHandle mat_{nullptr, Mat_Close};
};

}  // namespace wavefuse::plugins
