#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "common/library_output.hpp"
#include "hdf5/reader.hpp"

namespace wavefuse::plugins {

class Hdf5Writer {
 public:
  Hdf5Writer(const File& file, const Layout& layout)
      : failure_(text("cannot write '", file.path(), "'")),
        output_(file),
        layout_(layout),
        slowest_(layout.rank() > 0 ? layout.stored_axis(0) : 0) {
    const Hdf5Lock lock;
    root_ = Hdf5Id(checked(H5Fcreate(output_.path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), failure_));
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
    dataset_ = Hdf5Id(checked(
        H5Dcreate2(root_, variable_name(file).c_str(), memory_type(layout), space, links, properties, H5P_DEFAULT),
        failure_));
    if (const optional<double> rate = rate_of(layout)) {
      const Hdf5Id attribute(H5Acreate2(dataset_, "sample_rate", H5T_NATIVE_DOUBLE, Hdf5Id(H5Screate(H5S_SCALAR)),
                                        H5P_DEFAULT, H5P_DEFAULT));
      checked(H5Awrite(attribute, H5T_NATIVE_DOUBLE, &*rate), failure_);
    }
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
    const Hdf5Range range(dataset_, layout_, slowest_, written_, count);
    checked(H5Dwrite(dataset_, memory_type(layout_), range.in_memory, range.in_file, H5P_DEFAULT,
                     slowest_ == 0 ? data : turned.data()),
            failure_);
    written_ += count;
  }

  void commit() {
    const Hdf5Lock lock;
    checked(H5Dclose(dataset_.release()), failure_);
    checked(H5Fclose(root_.release()), failure_);
    output_.finish();
  }

 private:
  std::string failure_;
  LibraryOutput output_;
  Layout layout_;
  int slowest_;
  bool grows_ = false;
  int64_t written_ = 0;
  Hdf5Id root_;
  Hdf5Id dataset_;
};

struct Hdf5 {
  static constexpr auto doc = "HDF5 datasets. `select` gives the dataset's path.";
  static constexpr std::array extensions{".h5", ".hdf5", ".hdf"};
  using Reader = Hdf5Reader;
  using Writer = Hdf5Writer;

  static void list(const File& file) { Hdf5Reader::list(file); }
  // It takes any type, and chunks along any axis.
  static void negotiate(const File& /*file*/, Layout& /*layout*/) {}
};
WAVEFUSE_PLUGIN(format<Hdf5>("hdf5"))

}  // namespace wavefuse::plugins
