// HDF5's handles, errors and types.
#pragma once

#include <hdf5.h>

#include <array>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "common/plugin.hpp"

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

// Passes on a call's result, or fails with the innermost cause.
template <class Result>
Result checked(Result result, const std::string& failure) {
  if (result >= 0) return result;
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
  fail(failure + ": " + cause);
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

// A complex value is a record of two parts. h5py calls them r and i.
inline Hdf5Id memory_type(const Layout& layout, const std::string& real_name = "r",
                          const std::string& imag_name = "i") {
  if (!layout.pairs && !is_complex(layout.dtype)) return Hdf5Id(H5Tcopy(native_type(layout.dtype)));
  const DType part = layout.pairs ? layout.dtype : real_type(layout.dtype);
  Hdf5Id record(H5Tcreate(H5T_COMPOUND, layout.value_bytes()));
  H5Tinsert(record, real_name.c_str(), 0, native_type(part));
  H5Tinsert(record, imag_name.c_str(), size_of(part), native_type(part));
  return record;
}

// A range of one axis of a dataset: where it lies in the file, and its dense shape in memory.
struct Hdf5Range {
  Hdf5Id in_file;
  Hdf5Id in_memory;

  Hdf5Range(hid_t dataset, const Layout& layout, int axis, int64_t start, int64_t count)
      : in_file(H5Dget_space(dataset)) {
    std::vector<hsize_t> first(layout.rank());
    std::vector<hsize_t> sizes(layout.shape.begin(), layout.shape.end());
    if (layout.rank() > 0) {
      first[axis] = start;
      sizes[axis] = count;
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, first.data(), nullptr, sizes.data(), nullptr);
    }
    in_memory = Hdf5Id(H5Screate_simple(layout.rank(), sizes.data(), nullptr));
  }
};

}  // namespace wavefuse::plugins
