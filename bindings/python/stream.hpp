#pragma once

#include <nanobind/stl/pair.h>

#include "arrays.hpp"
#include "wavefuse/stream.hpp"

namespace wavefuse::python {

// A stream, and the checks that arrays allow.
class Blocks {
 public:
  // `gpu` is where the arrays are, or -1.
  Blocks(const Pipeline& pipeline, const Arrays& first, int gpu)
      : gpu_(gpu), stream_(without_gil([&, types = types_of(first)] { return pipeline.stream(types); })) {}

  using Places = std::map<std::string, std::pair<std::uintptr_t, std::size_t>>;  // each block's address and bytes

  nb::list push(const Arrays& arrays, std::uintptr_t stream) const {
    Places places;
    for (const auto& [name, array] : arrays) {
      check(name, array);
      places[name] = {reinterpret_cast<std::uintptr_t>(array.data()), array.nbytes()};
    }
    return push_at(places, stream);
  }

  // For blocks that are known to be like earlier ones.
  nb::list push_at(const Places& places, std::uintptr_t stream) const {
    std::map<std::string, std::span<const std::byte>> on_host;
    std::map<std::string, DeviceBlock> on_device;
    for (const auto& [name, place] : places) {
      const auto* const data = reinterpret_cast<const std::byte*>(place.first);
      if (gpu_ < 0) on_host[name] = {data, place.second};
      if (gpu_ >= 0) on_device[name] = {DevicePointer(data), place.second};
    }
    return listed(without_gil([&] {
      return gpu_ < 0 ? stream_.push(on_host) : stream_.push_on_device(on_device, reinterpret_cast<void*>(stream));
    }));
  }

  void set(const std::map<std::string, std::string>& params) const {
    without_gil([&] {
      stream_.set(params);
      return true;
    });
  }

  nb::list finish() const {
    return listed(without_gil([&] { return stream_.finish(); }));
  }

 private:
  void check(const std::string& name, const Array& array) const {
    check_place(name, array, gpu_ >= 0);
    const auto port = std::ranges::find(stream_.inputs(), name, &Port::name);
    if (port == stream_.inputs().end()) return;  // the push says so
    const ArrayType type = type_of(name, array);
    const auto fits = [](std::int64_t first, std::int64_t own) { return first < 0 || first == own; };
    if (type.dtype != port->type.dtype || !std::ranges::equal(port->type.shape, type.shape, fits)) {
      throw Error(Error::Kind::input, "a block of '" + name + "' may differ from its first only in its length");
    }
    if (!is_dense(type)) throw Error(Error::Kind::input, "a block of '" + name + "' must be dense, and in C order");
  }

  // Pairs of an Output and an array.
  nb::list listed(const Pieces& pieces) const {
    nb::list list;
    for (const auto& [name, piece] : pieces) {
      list.append(nb::make_tuple(output_of(name, piece.type, piece.axes), object_over(piece.data, piece.type, gpu_)));
    }
    return list;
  }

  int gpu_;
  Stream stream_;
};

}  // namespace wavefuse::python
