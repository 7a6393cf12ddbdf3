// Reads ranges of a dataset, and expands each compressed chunk only once.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "formats/common/descriptors.hpp"
#include "formats/common/storage.hpp"
#include "formats/hdf5/dataset.hpp"
#include "formats/hdf5/filters.hpp"

namespace wavefuse::plugins {

class Hdf5Source {
 public:
  Hdf5Source(const File& file, Hdf5Dataset dataset, std::string failure)
      : file_(file),
        failure_(std::move(failure)),
        type_(std::move(dataset.type)),
        root_(H5Iget_file_id(dataset.id)),
        properties_(H5Dget_create_plist(dataset.id)),
        sizes_(sizes_of(dataset.id)),
        element_bytes_(H5Tget_size(Hdf5Id(H5Dget_type(dataset.id)))) {
    checked(H5Rcreate(&reference_, dataset.id, ".", H5R_OBJECT, -1), failure_);
    // Only a dataset in one piece must lie wholly in the file: chunks may be compressed, or never written.
    const Layout& layout = dataset.layout;
    const auto claimed =
        static_cast<int64_t>(stored_bytes(layout, file.path()) / layout.value_bytes() * element_bytes_);
    hsize_t size = 0;
    H5Fget_filesize(root_, &size);
    if (H5Pget_layout(properties_) == H5D_CONTIGUOUS && H5Pget_external_count(properties_) == 0 &&
        claimed > static_cast<int64_t>(size))
      fail_short(file.path(), claimed, static_cast<int64_t>(size));
  }

  // `axis` counts as HDF5 does, from the slowest.
  int64_t read(int axis, int64_t start, int64_t count, void* data) {
    const Hdf5Lock lock;
    const int64_t length = sizes_.empty() ? 1 : static_cast<int64_t>(sizes_[axis]);
    count = std::clamp<int64_t>(length - start, 0, count);
    if (count == 0) return 0;
    if (dataset_ < 0 || (count < length && axis != cached_axis_)) open(count < length ? axis : -1);
    const Hdf5Range range(dataset_, axis, start, count);
    if (H5Dread(dataset_, type_, range.in_memory, range.in_file, H5P_DEFAULT, data) >= 0) return count;
    const std::string cause = hdf5_fault();
    require_filters(properties_, failure_);
    fail(failure_ + ": " + cause);
  }

 private:
  static constexpr std::size_t largest_cache = std::size_t{1} << 30;

  // The size of a dataset's cache is fixed when it is opened, so that waits until the axis of the pieces is known.
  void open(int axis) {
    if (H5Pget_nfilters(properties_) > 0) add_lzf_filter();
    const Hdf5Id access(H5Pcreate(H5P_DATASET_ACCESS));
    if (axis >= 0 && H5Pget_layout(properties_) == H5D_CHUNKED) size_cache(access, axis);
    dataset_ = Hdf5Id();
    dataset_ = Hdf5Id(checked(H5Rdereference2(root_, access, H5R_OBJECT, &reference_), failure_));
    cached_axis_ = axis;
  }

  // A piece needs every chunk across the other axes, and the next piece needs them again. Where pieces overlap, that
  // goes for two such layers of chunks.
  void size_cache(hid_t access, int axis) const {
    std::vector<hsize_t> chunk(sizes_.size());
    if (H5Pget_chunk(properties_, static_cast<int>(chunk.size()), chunk.data()) < 0) return;
    std::size_t chunk_bytes = element_bytes_;
    std::size_t chunks = 1;
    for (int i = 0; i < std::ssize(chunk); ++i) {
      const hsize_t across = (sizes_[i] + chunk[i] - 1) / std::max<hsize_t>(chunk[i], 1);
      chunk_bytes *= chunk[i];
      chunks *= i == axis ? std::min<hsize_t>(across, 2) : across;
    }
    const std::size_t fitting = std::max<std::size_t>(largest_cache / std::max<std::size_t>(chunk_bytes, 1024), 1);
    const bool compressed = H5Pget_nfilters(properties_) > 0;
    if (chunks > (sizes_[axis] > chunk[axis] ? 2 : 1) * fitting) {
      if (compressed)
        file_.warn(text("the compressed chunks of '", file_.path(),
                        "' lie across the pieces in which it is read, so each is expanded many times; change their "
                        "shape with h5repack"));
      return;
    }
    // Large plain chunks are read in part, with no cache.
    if (!compressed && chunk_bytes > 1 << 20) return;
    chunks = std::min(chunks, fitting);
    H5Pset_chunk_cache(access, prime_from(std::clamp<std::size_t>(100 * chunks, 521, 1 << 22)),
                       std::max<std::size_t>(chunks * chunk_bytes, 1 << 20), 0);
  }

  // Two chunks that fall in one slot of the cache push each other out.
  static std::size_t prime_from(std::size_t number) {
    for (std::size_t factor = 2; factor * factor <= number; ++factor) {
      if (number % factor != 0) continue;
      ++number;
      factor = 1;
    }
    return number;
  }

  File file_;
  std::string failure_;
  Hdf5Id type_;
  Hdf5Id root_;
  Hdf5Id properties_;
  std::vector<hsize_t> sizes_;
  std::size_t element_bytes_;
  hobj_ref_t reference_{};
  Hdf5Id dataset_;
  int cached_axis_ = -1;
};

}  // namespace wavefuse::plugins
