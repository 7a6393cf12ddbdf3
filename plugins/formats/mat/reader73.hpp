// Version 7.3 files, which are HDF5. matio stops at the first variable that it cannot read, and so hides the rest.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "formats/common/variables.hpp"
#include "formats/hdf5/source.hpp"
#include "formats/mat/mat_file.hpp"

namespace wavefuse::plugins {

class Mat73Contents : public MatArrays {
 public:
  explicit Mat73Contents(const File& file)
      : file_(file),
        failure_(text("'", file.path(), "' cannot be read as a MAT file")),
        budget_(InputFile(file.path()).size()) {
    const Hdf5Lock lock;
    root_ = Hdf5Id(checked(H5Fopen(file.path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), failure_));
    for (const std::string& name : members_of(root_, false)) {
      // #refs# holds the contents of cells, and #subsystem# those of objects.
      if (!name.starts_with('#')) visit(member(root_, name), name, 0);
    }
  }

  // None for an empty array. Its axes are in the reverse of MATLAB's order.
  optional<Hdf5Source> source(std::size_t position) const {
    const Hdf5Lock lock;
    if (stored_bytes(layouts[position], file_.path()) == 0) return {};
    Hdf5Dataset dataset = Hdf5Dataset::from(dereferenced(references_[position])).value();
    if (dataset.is_uint64) {
      dataset.type =
          layouts[position].pairs ? pair_type(H5T_NATIVE_UINT64, "real", "imag") : Hdf5Id(H5Tcopy(H5T_NATIVE_UINT64));
    }
    return Hdf5Source(file_, std::move(dataset), failure_);
  }

 private:
  static Hdf5Id member(hid_t group, const std::string& name) {
    return Hdf5Id(H5Oopen(group, name.c_str(), H5P_DEFAULT));
  }
  Hdf5Id dereferenced(hobj_ref_t reference) const {
    return Hdf5Id(H5Rdereference2(root_, H5P_DEFAULT, H5R_OBJECT, &reference));
  }

  static std::string class_of(hid_t object) {
    const Hdf5Id attribute(H5Aopen(object, "MATLAB_class", H5P_DEFAULT));
    const Hdf5Id type(H5Aget_type(attribute));
    if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute))) != 1)
      return {};
    if (H5Tis_variable_str(type) > 0) {
      char* held = nullptr;
      std::string name = H5Aread(attribute, type, &held) >= 0 && held != nullptr ? held : "";
      H5free_memory(held);
      return name;
    }
    std::string name(std::min<std::size_t>(H5Tget_size(type), 1 << 16), '\0');
    if (name.size() == H5Tget_size(type)) H5Aread(attribute, type, name.data());
    return name.substr(0, name.find('\0'));
  }

  // The cells of a cell array, or one field of each struct in an array of them.
  std::vector<hobj_ref_t> references_in(hid_t object) {
    if (H5Iget_type(object) != H5I_DATASET || H5Tequal(Hdf5Id(H5Dget_type(object)), H5T_STD_REF_OBJ) <= 0) return {};
    const hssize_t count = H5Sget_simple_extent_npoints(Hdf5Id(H5Dget_space(object)));
    // Cells that hold each other would never end.
    if (count < 0 || (budget_ -= count) < 0) fail(failure_ + ": it claims more cells than it has bytes");
    std::vector<hobj_ref_t> references(count);
    checked(H5Dread(object, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, references.data()), failure_);
    return references;
  }

  void visit(Hdf5Id object, const std::string& name, int depth) {
    if (depth > 32) return;
    if (--budget_ < 0) fail(failure_ + ": its structs hold each other");
    const std::string kind = class_of(object);
    if (kind == "cell") {
      const std::vector<hobj_ref_t> cells = references_in(object);
      for (std::size_t i = 0; i < cells.size(); ++i)
        visit(dereferenced(cells[i]), text(name, "{", i + 1, "}"), depth + 1);
    } else if (H5Iget_type(object) != H5I_GROUP) {
      add_array(std::move(object), name, kind);
    } else if (kind == "struct" || kind.empty()) {
      for (const std::string& field : members_of(object, false))
        visit_field(member(object, field), name, field, depth + 1);
    }
  }

  void visit_field(Hdf5Id object, const std::string& name, const std::string& field, int depth) {
    const auto items = class_of(object).empty() ? references_in(object) : std::vector<hobj_ref_t>();
    if (items.empty()) return visit(std::move(object), name + "." + field, depth);
    for (std::size_t i = 0; i < items.size(); ++i)
      visit(dereferenced(items[i]), text(name, items.size() > 1 ? text("(", i + 1, ")") : "", ".", field), depth);
  }

  // Text and objects are stored as integers too, so the class decides.
  void add_array(Hdf5Id object, const std::string& name, const std::string& kind) {
    const auto* const type = std::find_if(mat_types.begin(), mat_types.end(), [&](const MatType& each) {
      return each.name == (kind == "logical" ? "uint8" : kind == "canonical empty" ? "double" : kind);
    });
    const optional<Hdf5Dataset> dataset = Hdf5Dataset::from(std::move(object));
    if (!dataset || (type == mat_types.end() && !kind.empty())) return;
    Layout layout = dataset->layout;
    std::reverse(layout.shape.begin(), layout.shape.end());
    const bool empty = H5Aexists(dataset->id, "MATLAB_empty") > 0;
    if (empty) {
      // It holds its shape in place of its values.
      if (kind.empty() || layout.rank() != 1 || layout.shape[0] > WF_MAX_RANK) return;
      layout = {type->dtype, Sizes(layout.shape[0])};
      H5Dread(dataset->id, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, layout.shape.data());
      if (std::count(layout.shape.begin(), layout.shape.end(), 0) == 0) return;
    } else if (dataset->is_uint64) {
      layout.pairs = is_complex(layout.dtype);
      layout.dtype = DType::int64;
    }
    layout.order = reversed_order(layout.rank());
    H5Rcreate(&references_.emplace_back(), dataset->id, ".", H5R_OBJECT, -1);
    add(name, layout, empty ? kind == "uint64" : dataset->is_uint64);
  }

  File file_;
  std::string failure_;
  int64_t budget_;
  Hdf5Id root_;
  std::vector<hobj_ref_t> references_;
};

}  // namespace wavefuse::plugins
