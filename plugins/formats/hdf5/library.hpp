// HDF5's handles, errors and types.
#pragma once

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

// Holds the library, which may not have been built for threads, and keeps it from printing its errors.
class Hdf5Lock {
 public:
  Hdf5Lock() : lock_(mutex()) {
    // Its clean-up at exit crashes on a file whose closing failed, as on a full disk. We close our own handles.
    H5dont_atexit();
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Hdf5Lock(const Hdf5Lock&) = delete;
  Hdf5Lock& operator=(const Hdf5Lock&) = delete;
  ~Hdf5Lock() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

 private:
  static std::recursive_mutex& mutex() {
    static std::recursive_mutex shared;
    return shared;
  }

  std::lock_guard<std::recursive_mutex> lock_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

// The innermost cause of the last call's failure.
inline std::string hdf5_fault() {
  std::string cause;
  const auto innermost = [](unsigned position, const H5E_error2_t* error, void* words) -> herr_t {
    if (position == 0 && error->desc != nullptr) *static_cast<std::string*>(words) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
  // A system error is buried among addresses and flags.
  const std::string marker = "error message = '";
  if (const std::size_t at = cause.find(marker); at != std::string::npos) {
    cause = cause.substr(at + marker.size(), cause.find('\'', at + marker.size()) - at - marker.size());
  }
  return cause;
}

template <class Result>
Result checked(Result result, const std::string& failure) {
  if (result < 0) fail(failure + ": " + hdf5_fault());
  return result;
}

class Hdf5Id {
 public:
  Hdf5Id() = default;
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(other.release()) {}
  Hdf5Id& operator=(Hdf5Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Id() {
    if (id_ < 0) return;
    const Hdf5Lock lock;
    H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

inline hid_t native_type(DType part) {
  return std::array{H5T_NATIVE_INT8,   H5T_NATIVE_INT16,  H5T_NATIVE_INT32, H5T_NATIVE_INT64, H5T_NATIVE_UINT8,
                    H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE}
      .at(static_cast<std::size_t>(part));
}

inline Hdf5Id pair_type(hid_t part, const char* real_name, const char* imag_name) {
  Hdf5Id record(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(part)));
  H5Tinsert(record, real_name, 0, part);
  H5Tinsert(record, imag_name, H5Tget_size(part), part);
  return record;
}

// A complex value is a record of two parts. h5py calls them r and i.
inline Hdf5Id memory_type(const Layout& layout, const char* real_name = "r", const char* imag_name = "i") {
  if (!layout.pairs && !is_complex(layout.dtype)) return Hdf5Id(H5Tcopy(native_type(layout.dtype)));
  return pair_type(native_type(layout.pairs ? layout.dtype : real_type(layout.dtype)), real_name, imag_name);
}

inline std::vector<hsize_t> sizes_of(hid_t dataset) {
  const Hdf5Id space(H5Dget_space(dataset));
  std::vector<hsize_t> sizes(std::max(H5Sget_simple_extent_ndims(space), 0));
  H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
  return sizes;
}

// The paths of the objects in a group, and if `deep`, of those in its groups.
inline std::vector<std::string> members_of(hid_t group, bool deep) {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5L_info_t* link, void* all) -> herr_t {
    if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(all)->emplace_back(name);
    return 0;
  };
  checked(deep ? H5Lvisit(group, H5_INDEX_NAME, H5_ITER_INC, collect, &names)
               : H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names),
          "cannot list the file's datasets");
  return names;
}

inline void write_attribute(hid_t object, const char* name, hid_t type, const void* value, const std::string& failure) {
  const Hdf5Id attribute(H5Acreate2(object, name, type, Hdf5Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute, type, value), failure);
}

// A range of one axis of a dataset: where it lies in the file, and its dense shape in memory.
struct Hdf5Range {
  Hdf5Id in_file;
  Hdf5Id in_memory;

  Hdf5Range(hid_t dataset, int axis, int64_t start, int64_t count) : in_file(H5Dget_space(dataset)) {
    std::vector<hsize_t> sizes = sizes_of(dataset);
    std::vector<hsize_t> first(sizes.size());
    if (!sizes.empty()) {
      first[axis] = start;
      sizes[axis] = count;
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, first.data(), nullptr, sizes.data(), nullptr);
    }
    in_memory = Hdf5Id(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  }
};

}  // namespace wavefuse::plugins
