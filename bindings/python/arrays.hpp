// What the module's classes share: arrays, warnings and the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>

#include "wavefuse/pipeline.hpp"

namespace nb = nanobind;

namespace wavefuse::python {

using Array = nb::ndarray<nb::ro>;
using Arrays = std::map<std::string, Array>;

// Held back until the GIL is ours again.
inline thread_local std::vector<std::string> pending_warnings;
inline void hold_warning(const std::string& message) { pending_warnings.push_back(message); }

inline void give_warnings(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) {
    if (PyErr_WarnEx(PyExc_UserWarning, message.c_str(), 2) != 0) throw nb::python_error();
  }
}

template <class Work>
auto without_gil(const Work& work) {
  pending_warnings.clear();
  auto result = [&] {
    const nb::gil_scoped_release released;
    return work();
  }();
  give_warnings(std::exchange(pending_warnings, {}));
  return result;
}

// In the order of DType.
inline constexpr std::array dlpack_types{
    nb::dtype<std::int8_t>(),
    nb::dtype<std::int16_t>(),
    nb::dtype<std::int32_t>(),
    nb::dtype<std::int64_t>(),
    nb::dtype<std::uint8_t>(),
    nb::dtype<std::uint16_t>(),
    nb::dtype<std::uint32_t>(),
    nb::dtype<float>(),
    nb::dtype<double>(),
    nb::dlpack::dtype{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex), 64, 1},
    nb::dlpack::dtype{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex), 128, 1},
    nb::dlpack::dtype{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float), 16, 1},
    nb::dlpack::dtype{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Bfloat), 16, 1},
    nb::dtype<std::uint64_t>()};

inline ArrayType type_of(const std::string& name, const Array& array) {
  const nb::dlpack::dtype own = array.dtype() == nb::dtype<bool>() ? nb::dtype<std::uint8_t>() : array.dtype();
  const auto* found = std::find(dlpack_types.begin(), dlpack_types.end(), own);
  if (found == dlpack_types.end()) {
    throw nb::type_error(("'" + name + "' has a dtype that wavefuse lacks: convert it, to float32 say").c_str());
  }
  ArrayType type{static_cast<DType>(found - dlpack_types.begin())};
  const auto size = static_cast<std::int64_t>(array.itemsize());
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    type.shape.push_back(static_cast<std::int64_t>(array.shape(axis)));
    // A producer may have divided a negative stride in bytes as an unsigned number.
    type.strides.push_back(static_cast<std::int64_t>(static_cast<std::uint64_t>(array.stride(axis)) * size) / size);
  }
  return type;
}

inline std::map<std::string, ArrayType> types_of(const Arrays& arrays) {
  std::map<std::string, ArrayType> types;
  for (const auto& [name, array] : arrays) types.emplace(name, type_of(name, array));
  return types;
}

inline bool is_dense(const ArrayType& type) {
  if (std::ranges::count(type.shape, 0) != 0) return true;
  std::int64_t stride = 1;
  for (std::size_t axis = type.shape.size(); axis-- > 0; stride *= type.shape[axis]) {
    if (type.shape[axis] != 1 && type.strides[axis] != stride) return false;
  }
  return true;
}

// A library may call another maker's GPU "cuda", so the array itself has the last word.
inline void check_place(const std::string& name, const Array& array, bool on_gpu) {
  namespace device = nb::device;
  const int kind = array.device_type();
  const bool host = kind == device::cpu::value || kind == device::cuda_host::value || kind == device::rocm_host::value;
  if (kind == device::cuda_managed::value || (on_gpu ? kind == device::cuda::value : host)) return;
  throw Error(Error::Kind::input, "'" + name + "' is not in " + (on_gpu ? "CUDA" : "host") +
                                      " memory, but on DLPack's device type " + std::to_string(kind) +
                                      ": copy it to the CPU or to a CUDA device");
}

// As _core.Output.
inline nb::tuple output_of(const std::string& name, const ArrayType& type, const std::vector<AxisInfo>& axes) {
  nb::list list;
  for (const AxisInfo& axis : axes) {
    list.append(nb::make_tuple(axis.step, axis.origin, axis.unit, axis.frequency, axis.wrap, axis.period));
  }
  return nb::make_tuple(name, type.shape, name_of(type.dtype), list);
}

inline nb::list outputs_of(const std::vector<Port>& ports) {
  nb::list list;
  for (const Port& port : ports) list.append(output_of(port.name, port.type, port.axes));
  return list;
}

// An array over memory of our own, which it keeps alive.
template <class... Framework>
nb::ndarray<Framework...> array_over(const std::shared_ptr<const void>& data, const ArrayType& type, int kind,
                                     int gpu) {
  using Memory = std::shared_ptr<const void>;
  const std::vector<std::size_t> shape(type.shape.begin(), type.shape.end());
  const nb::capsule owner(new Memory(data), [](void* held) noexcept { delete static_cast<Memory*>(held); });
  return {const_cast<void*>(data.get()),
          shape.size(),
          shape.data(),
          owner,
          type.strides.empty() ? nullptr : type.strides.data(),
          dlpack_types.at(static_cast<int>(type.dtype)),
          kind,
          gpu};
}

// NumPy's array on the host, which is -1, if NumPy has the dtype. Else a DLPack capsule.
inline nb::object object_over(const std::shared_ptr<const void>& data, const ArrayType& type, int gpu) {
  if (gpu >= 0) return nb::cast(array_over(data, type, nb::device::cuda::value, gpu));
  return type.dtype == DType::bfloat16 ? nb::cast(array_over(data, type, nb::device::cpu::value, 0))
                                       : nb::cast(array_over<nb::numpy>(data, type, nb::device::cpu::value, 0));
}

// The same memory, which NumPy can lend only as uint16.
inline nb::object as_bfloat16(const Array& bits) {
  ArrayType type = type_of({}, bits);
  type.dtype = DType::bfloat16;
  return object_over({std::make_shared<Array>(bits), bits.data()}, type, -1);
}

}  // namespace wavefuse::python
