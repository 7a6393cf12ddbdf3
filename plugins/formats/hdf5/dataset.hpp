// A dataset of numbers: its type and its shape.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "formats/hdf5/library.hpp"

namespace wavefuse::plugins {

struct Hdf5Dataset {
  Hdf5Id id;
  Hdf5Id type = {};  // in memory
  Layout layout = {};
  bool is_uint64 = false;  // which is read as float64
  bool is_flags = false;   // booleans, an enumeration or a bit field

  static optional<Hdf5Dataset> from(Hdf5Id object) {
    Hdf5Dataset dataset{std::move(object)};
    if (H5Iget_type(dataset.id) != H5I_DATASET || !dataset.read_type()) return {};
    const std::vector<hsize_t> sizes = sizes_of(dataset.id);
    if (sizes.size() > WF_MAX_RANK || H5Sget_simple_extent_type(Hdf5Id(H5Dget_space(dataset.id))) == H5S_NULL)
      return {};
    dataset.layout.shape.assign(sizes.begin(), sizes.end());
    dataset.layout.axes.resize(sizes.size());
    return dataset;
  }

 private:
  static optional<DType> number_type(hid_t stored) {
    const auto bytes = static_cast<int64_t>(H5Tget_size(stored));
    if (H5Tget_class(stored) == H5T_FLOAT) return bytes <= 4 ? DType::float32 : DType::float64;
    if (H5Tget_class(stored) != H5T_INTEGER) return {};
    if (H5Tget_sign(stored) == H5T_SGN_NONE) {
      return bytes == 1 ? DType::uint8 : bytes == 2 ? DType::uint16 : bytes <= 4 ? DType::uint32 : DType::float64;
    }
    return bytes == 1 ? DType::int8 : bytes == 2 ? DType::int16 : bytes <= 4 ? DType::int32 : DType::int64;
  }

  // h5py stores booleans as an enumeration of FALSE and TRUE, and PyTables as a bit field.
  bool read_flags_type(hid_t stored) {
    int8_t truth = 0;
    const bool bytes = H5Tget_size(stored) == 1;
    const bool bits = H5Tget_class(stored) == H5T_BITFIELD;
    if (bits && !bytes) return false;
    const bool boolean =
        bits || (bytes && H5Tenum_valueof(stored, "TRUE", &truth) >= 0 && H5Tget_nmembers(stored) == 2);
    layout.dtype = boolean ? DType::uint8 : number_type(Hdf5Id(H5Tget_super(stored))).value_or(DType::int64);
    type = bits ? Hdf5Id(H5Tcopy(H5T_NATIVE_B8)) : memory_type(layout);
    is_flags = true;
    return true;
  }

  bool read_type() {
    const Hdf5Id stored(H5Dget_type(id));
    if (H5Tget_class(stored) == H5T_ENUM || H5Tget_class(stored) == H5T_BITFIELD) return read_flags_type(stored);
    const bool record = H5Tget_class(stored) == H5T_COMPOUND && H5Tget_nmembers(stored) == 2;
    const Hdf5Id element(record ? H5Tget_member_type(stored, 0) : H5Tcopy(stored));
    const optional<DType> part = number_type(element);
    if (!part) return false;
    is_uint64 = H5Tget_class(element) == H5T_INTEGER && !is_integer(*part);
    layout.pairs = record && is_integer(*part);
    layout.dtype = record && !layout.pairs ? complex_type(*part) : *part;
    if (!record) {
      type = memory_type(layout);
      return true;
    }
    for (const auto& names :
         {std::pair{"r", "i"}, {"real", "imag"}, {"re", "im"}, {"Re", "Im"}, {"I", "Q"}, {"i", "q"}}) {
      if (H5Tget_member_index(stored, names.first) >= 0 && H5Tget_member_index(stored, names.second) >= 0) {
        type = memory_type(layout, names.first, names.second);
      }
    }
    return type >= 0;
  }
};

}  // namespace wavefuse::plugins
