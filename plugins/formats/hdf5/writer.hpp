#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "formats/common/datatype.hpp"
#include "formats/common/storage.hpp"
#include "formats/common/variables.hpp"
#include "formats/hdf5/copy.hpp"

namespace wavefuse::plugins {

class Hdf5Writer {
 public:
  Hdf5Writer(const File& file, const Layout& layout)
      : failure_(text("cannot write '", file.path(), "'")),
        output_(file),
        earlier_(file, output_),
        layout_(layout),
        slowest_(layout.rank() > 0 ? layout.stored_axis(0) : 0) {
    const Hdf5Lock lock;
    // A link in the dataset's path may lead to another file, which is not ours to change.
    const Hdf5Id access(H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_elink_acc_flags(access, H5F_ACC_RDONLY);
    if (earlier_.exists()) {
      if (H5Fis_hdf5(file.path().c_str()) == 0) earlier_.refuse("it is not an HDF5 file");
      root_ = open_copy(earlier_, output_, failure_);
      make_room(file, access);
    } else {
      root_ = Hdf5Id(checked(H5Fcreate(output_.path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), failure_));
    }
    grows_ = layout.rank() > 0 && layout.shape[slowest_] == Layout::unknown;
    std::vector<hsize_t> sizes(layout.shape.begin(), layout.shape.end());
    std::vector<hsize_t> limits = sizes;
    const Hdf5Id properties(H5Pcreate(H5P_DATASET_CREATE));
    if (grows_) {
      sizes[slowest_] = std::max<int64_t>((1 << 18) / std::max<int64_t>(row_bytes(layout), 1), 1);
      checked(H5Pset_chunk(properties, layout.rank(), sizes.data()), failure_);
      sizes[slowest_] = 0;
      limits[slowest_] = H5S_UNLIMITED;
    }
    const Hdf5Id links(H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(links, 1);
    H5Pset_char_encoding(links, H5T_CSET_UTF8);
    const Hdf5Id space(H5Screate_simple(layout.rank(), sizes.data(), limits.data()));
    dataset_ = Hdf5Id(
        checked(H5Dcreate2(root_, variable_name(file).c_str(), memory_type(layout), space, links, properties, access),
                failure_));
    if (const optional<double> rate = rate_of(layout))
      write_attribute(dataset_, "sample_rate", H5T_NATIVE_DOUBLE, &*rate, failure_);
  }

  void append(int64_t count, const void* data) {
    if (count * row_bytes(layout_) == 0) return;
    const Hdf5Lock lock;
    if (grows_) {
      layout_.shape[slowest_] = written_ + count;
      checked(H5Dset_extent(dataset_, std::vector<hsize_t>(layout_.shape.begin(), layout_.shape.end()).data()),
              failure_);
    }
    const Bytes turned = slowest_ == 0 ? Bytes() : in_c_order(layout_, count, data);
    const Hdf5Range range(dataset_, slowest_, written_, count);
    checked(H5Dwrite(dataset_, memory_type(layout_), range.in_memory, range.in_file, H5P_DEFAULT,
                     slowest_ == 0 ? data : turned.data()),
            failure_);
    written_ += count;
  }

  void commit() {
    const Hdf5Lock lock;
    checked(H5Dclose(dataset_.release()), failure_);
    checked(H5Fclose(root_.release()), failure_);
    earlier_.check_unchanged();
    output_.finish();
  }

 private:
  // Removes the dataset that has the output's name.
  void make_room(const File& file, hid_t access) const {
    const std::string name = variable_name(file);
    const Hdf5Id object(H5Oopen(root_, name.c_str(), access));
    if (object >= 0 && H5Iget_type(object) != H5I_DATASET) {
      fail(text(failure_, ": its '", name, "' is a group, which would be lost"),
           text("give the output a 'select' that names a dataset, such as ", name, "/result"), "select");
    }
    if (H5Lexists(root_, name.c_str(), access) <= 0) return;
    std::vector<std::string> attributes;
    const auto collect = [](hid_t, const char* each, const H5A_info_t*, void* all) -> herr_t {
      static_cast<std::vector<std::string>*>(all)->emplace_back(each);
      return 0;
    };
    if (object >= 0) H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &attributes);
    std::erase(attributes, "sample_rate");
    if (!attributes.empty())
      file.warn(text("replacing '", name, "' in '", file.path(), "', which loses its attributes ", listed(attributes)));
    checked(H5Ldelete(root_, name.c_str(), access), failure_);
  }

  std::string failure_;
  LibraryOutput output_;
  EarlierFile earlier_;
  Layout layout_;
  int slowest_;
  bool grows_ = false;
  int64_t written_ = 0;
  Hdf5Id root_;
  Hdf5Id dataset_;
};

}  // namespace wavefuse::plugins
