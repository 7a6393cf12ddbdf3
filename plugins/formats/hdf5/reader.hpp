#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "formats/common/variables.hpp"
#include "formats/hdf5/source.hpp"

namespace wavefuse::plugins {

class Hdf5Reader {
 public:
  explicit Hdf5Reader(const File& file) : file_(file) {
    const Hdf5Lock lock;
    Hdf5Dataset dataset = choose(file, open_file(file));
    layout_ = dataset.layout;
    may_round_ = dataset.is_uint64;
    source_.emplace(file, std::move(dataset), failure(file));
  }

  const Layout& layout() const { return layout_; }
  static std::uint32_t flags() { return WF_READ_SEEKS; }

  int64_t read(int axis, int64_t start, int64_t count, void* data) {
    count = source_->read(axis, start, count, data);
    if (!may_round_) return count;
    const AroundAxis view(layout_, axis);
    const auto* const values = static_cast<const double*>(data);
    if (std::any_of(values, values + view.outer * count * view.inner / 8,
                    [](double value) { return value >= 0x1p53; })) {
      file_.warn(text("'", file_.path(),
                      "' holds uint64 values of 2^53 or more, which are rounded to float64; save them as int64 to keep "
                      "every digit"));
      may_round_ = false;
    }
    return count;
  }

  static void list(const File& file) {
    const Hdf5Lock lock;
    for_each_dataset(open_file(file),
                     [&](const std::string& name, const Hdf5Dataset& dataset) { file.found(name, dataset.layout); });
  }

 private:
  static std::string failure(const File& file) { return text("cannot read '", file.path(), "' as HDF5"); }

  static Hdf5Id open_file(const File& file) {
    return Hdf5Id(checked(H5Fopen(file.path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), failure(file)));
  }

  static optional<double> positive_attribute(hid_t dataset, const char* name) {
    const Hdf5Id attribute(H5Aopen(dataset, name, H5P_DEFAULT));
    double value = 0;
    const bool read = attribute >= 0 && H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute))) == 1 &&
                      H5Aread(attribute, H5T_NATIVE_DOUBLE, &value) >= 0;
    return read && value > 0 && std::isnormal(value) ? optional(value) : std::nullopt;
  }

  static optional<Hdf5Dataset> open_dataset(hid_t root, const std::string& name) {
    optional<Hdf5Dataset> dataset = Hdf5Dataset::from(Hdf5Id(H5Dopen2(root, name.c_str(), H5P_DEFAULT)));
    if (!dataset || dataset->layout.rank() == 0) return dataset;
    // Xspacing is the name that gravitational-wave observatories use.
    const optional<double> rate = positive_attribute(dataset->id, "sample_rate");
    if (const optional<double> step = rate ? 1 / *rate : positive_attribute(dataset->id, "Xspacing"))
      dataset->layout.axes.back() = Axis(*step, "s");
    return dataset;
  }

  template <class Visit>
  static void for_each_dataset(hid_t root, const Visit& visit) {
    for (const std::string& name : members_of(root, true)) {
      if (const optional<Hdf5Dataset> dataset = open_dataset(root, name)) visit(name, *dataset);
    }
  }

  static Hdf5Dataset choose(const File& file, hid_t root) {
    const std::string name = file.select().substr(file.select().starts_with('/') ? 1 : 0);
    // Looking through a large file is slow, so it waits until the name has failed.
    if (optional<Hdf5Dataset> found = name.empty() ? std::nullopt : open_dataset(root, name)) return std::move(*found);
    std::vector<std::string> names;
    std::vector<bool> likely;
    for_each_dataset(root, [&](const std::string& each, const Hdf5Dataset& dataset) {
      names.push_back(each);
      likely.push_back(!dataset.is_flags);
    });
    return open_dataset(root, names[choose_variable(file, names, name, likely)]).value();
  }

  File file_;
  Layout layout_;
  bool may_round_ = false;
  optional<Hdf5Source> source_;
};

}  // namespace wavefuse::plugins
