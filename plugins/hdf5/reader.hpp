#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "common/datatype.hpp"
#include "common/descriptors.hpp"
#include "common/storage.hpp"
#include "common/variables.hpp"
#include "hdf5/library.hpp"

namespace wavefuse::plugins {

// A dataset of numbers.
struct Hdf5Dataset {
  Hdf5Id id;
  Hdf5Id type;  // in memory
  Layout layout;

  static optional<Hdf5Dataset> open(hid_t file, const std::string& name) {
    Hdf5Dataset dataset{Hdf5Id(H5Dopen2(file, name.c_str(), H5P_DEFAULT))};
    if (dataset.id < 0 || !dataset.read_type()) return {};
    const Hdf5Id space(H5Dget_space(dataset.id));
    const int rank = H5Sget_simple_extent_ndims(space);
    if (rank < 0 || rank > WF_MAX_RANK || H5Sget_simple_extent_type(space) == H5S_NULL) return {};
    std::vector<hsize_t> sizes(rank);
    H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
    dataset.layout.shape.assign(sizes.begin(), sizes.end());
    dataset.layout.axes.resize(rank);
    if (const optional<double> step = dataset.sample_step(); step && rank > 0)
      dataset.layout.axes.back() = Axis(*step, "s");
    return dataset;
  }

  static optional<DType> number_type(hid_t stored) {
    const auto bytes = static_cast<int64_t>(H5Tget_size(stored));
    if (H5Tget_class(stored) == H5T_FLOAT) return bytes <= 4 ? DType::float32 : DType::float64;
    if (H5Tget_class(stored) != H5T_INTEGER) return {};
    if (H5Tget_sign(stored) == H5T_SGN_NONE) {
      return bytes == 1 ? DType::uint8 : bytes == 2 ? DType::uint16 : bytes <= 4 ? DType::uint32 : DType::float64;
    }
    return bytes == 1 ? DType::int8 : bytes == 2 ? DType::int16 : bytes <= 4 ? DType::int32 : DType::int64;
  }

  bool read_type() {
    const Hdf5Id stored(H5Dget_type(id));
    const bool record = H5Tget_class(stored) == H5T_COMPOUND && H5Tget_nmembers(stored) == 2;
    const optional<DType> part = record ? number_type(Hdf5Id(H5Tget_member_type(stored, 0))) : number_type(stored);
    if (!part) return false;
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

  optional<double> positive_attribute(const char* name) const {
    const Hdf5Id attribute(H5Aopen(id, name, H5P_DEFAULT));
    double value = 0;
    const bool read = attribute >= 0 && H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute))) == 1 &&
                      H5Aread(attribute, H5T_NATIVE_DOUBLE, &value) >= 0;
    return read && value > 0 && std::isnormal(value) ? optional(value) : std::nullopt;
  }

  // Xspacing is the name that gravitational-wave observatories use.
  optional<double> sample_step() const {
    const optional<double> rate = positive_attribute("sample_rate");
    return rate ? 1 / *rate : positive_attribute("Xspacing");
  }
};

class Hdf5Reader {
 public:
  explicit Hdf5Reader(const File& file) : failure_(text("cannot read '", file.path(), "' as HDF5")) {
    const Hdf5Lock lock;
    const int64_t size = InputFile(file.path()).size();
    const Hdf5Id root = open_file(file);
    std::string name = file.select().substr(file.select().starts_with('/') ? 1 : 0);
    // Looking through a large file is slow, so it waits until the name has failed.
    optional<Hdf5Dataset> found = name.empty() ? std::nullopt : Hdf5Dataset::open(root, name);
    if (!found) {
      std::vector<std::string> names;
      for_each_dataset(root, [&](const std::string& each, const Layout&) { names.push_back(each); });
      found = Hdf5Dataset::open(root, names[choose_variable(file, names, name)]);
    }
    dataset_ = std::move(found.value());

    // Only a dataset in one piece must lie wholly in the file: chunks may be compressed, or never written.
    stored_bytes(layout(), file.path());
    const Hdf5Id properties(H5Dget_create_plist(dataset_.id));
    const auto claimed = static_cast<int64_t>(H5Sget_simple_extent_npoints(Hdf5Id(H5Dget_space(dataset_.id))) *
                                              H5Tget_size(Hdf5Id(H5Dget_type(dataset_.id))));
    if (H5Pget_layout(properties) == H5D_CONTIGUOUS && H5Pget_external_count(properties) == 0 && claimed > size)
      fail_short(file.path(), claimed, size);
  }

  const Layout& layout() const { return dataset_.layout; }
  static std::uint32_t flags() { return WF_READ_SEEKS; }

  int64_t read(int axis, int64_t start, int64_t count, void* data) const {
    const Hdf5Lock lock;
    count = std::clamp<int64_t>(AroundAxis(layout(), axis).length - start, 0, count);
    const Hdf5Range range(dataset_.id, layout(), axis, start, count);
    if (count > 0)
      checked(H5Dread(dataset_.id, dataset_.type, range.in_memory, range.in_file, H5P_DEFAULT, data), failure_);
    return count;
  }

  static void list(const File& file) {
    const Hdf5Lock lock;
    for_each_dataset(open_file(file), [&](const std::string& name, const Layout& layout) { file.found(name, layout); });
  }

 private:
  static Hdf5Id open_file(const File& file) {
    return Hdf5Id(checked(H5Fopen(file.path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT),
                          text("cannot read '", file.path(), "' as HDF5")));
  }

  template <class Visit>
  static void for_each_dataset(hid_t root, const Visit& visit) {
    std::vector<std::string> names;
    const auto collect = [](hid_t, const char* name, const H5L_info_t* link, void* all) -> herr_t {
      if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(all)->emplace_back(name);
      return 0;
    };
    checked(H5Lvisit(root, H5_INDEX_NAME, H5_ITER_INC, collect, &names), "cannot list the file's datasets");
    for (const std::string& name : names) {
      if (const optional<Hdf5Dataset> dataset = Hdf5Dataset::open(root, name)) visit(name, dataset->layout);
    }
  }

  std::string failure_;
  Hdf5Dataset dataset_;
};

}  // namespace wavefuse::plugins
