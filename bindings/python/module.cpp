// wavefuse._core: the part of the Python package that needs C++. _core.pyi describes it.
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

namespace wavefuse {
namespace {

using Array = nb::ndarray<nb::ro>;

// Held back until the GIL is ours again.
thread_local std::vector<std::string> pending_warnings;

template <class Work>
auto without_gil(const Work& work) {
  pending_warnings.clear();
  auto result = [&] {
    const nb::gil_scoped_release released;
    return work();
  }();
  for (const std::string& message : std::exchange(pending_warnings, {})) {
    if (PyErr_WarnEx(PyExc_UserWarning, message.c_str(), 2) != 0) throw nb::python_error();
  }
  return result;
}

// In the order of DType.
constexpr std::array dlpack_types{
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
    nb::dlpack::dtype{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex), 128, 1}};

ArrayType type_of(const std::string& name, const Array& array) {
  const auto* found = std::find(dlpack_types.begin(), dlpack_types.end(), array.dtype());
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

// A plan, and the arrays that it was chosen for.
class Call {
 public:
  Call(const Pipeline& pipeline, std::map<std::string, Array> arrays)
      : arrays_(std::move(arrays)), plan_(without_gil([&, types = input_types()] { return pipeline.plan(types); })) {}

  nb::list outputs() const {
    nb::list list;
    for (const Port& port : plan_.outputs()) {
      nb::list axes;
      for (const AxisInfo& axis : port.axes) {
        axes.append(nb::make_tuple(axis.step, axis.origin, axis.unit, axis.frequency, axis.wrap, axis.period));
      }
      list.append(nb::make_tuple(port.name, port.type.shape, name_of(port.type.dtype), axes));
    }
    return list;
  }

  void run_on_host(const std::vector<std::uintptr_t>& outputs) const {
    without_gil([&] {
      plan_.run_on_host(inputs<const void*>(), pointers<void*>(outputs));
      return true;
    });
  }

  void run_on_device(const std::vector<std::uintptr_t>& outputs, std::uintptr_t stream) const {
    without_gil([&] {
      plan_.run_on_device(inputs<DevicePointer>(), pointers<DevicePointer>(outputs), pointer(stream));
      return true;
    });
  }

  // For libraries whose arrays cannot be written: the results are finished, and in device memory of our own.
  std::vector<nb::ndarray<>> run_into_new(int gpu) const {
    using Memory = std::shared_ptr<const DevicePointer>;
    const std::vector<Memory> memories = without_gil([&] {
      std::vector<Memory> allocated;
      std::vector<DevicePointer> outputs;
      for (const Port& port : plan_.outputs()) outputs.push_back(*allocated.emplace_back(plan_.allocate(port.bytes)));
      plan_.run_on_device(inputs<DevicePointer>(), outputs);
      plan_.synchronize();
      return allocated;
    });
    std::vector<nb::ndarray<>> results;
    for (const Memory& memory : memories) {
      const ArrayType& type = plan_.outputs()[results.size()].type;
      const std::vector<std::size_t> shape(type.shape.begin(), type.shape.end());
      const nb::capsule owner(new Memory(memory), [](void* held) noexcept { delete static_cast<Memory*>(held); });
      results.emplace_back(const_cast<void*>(memory->address), shape.size(), shape.data(), owner, nullptr,
                           dlpack_types.at(static_cast<int>(type.dtype)), nb::device::cuda::value, gpu);
    }
    return results;
  }

 private:
  static void* pointer(std::uintptr_t address) { return reinterpret_cast<void*>(address); }

  template <class Pointer>
  static std::vector<Pointer> pointers(const std::vector<std::uintptr_t>& addresses) {
    std::vector<Pointer> result(addresses.size());
    std::transform(addresses.begin(), addresses.end(), result.begin(),
                   [](auto each) { return Pointer(pointer(each)); });
    return result;
  }

  template <class Pointer>
  std::vector<Pointer> inputs() const {
    std::vector<Pointer> result;
    for (const Port& port : plan_.inputs()) {
      const auto given = arrays_.find(port.name);
      result.emplace_back(given != arrays_.end() ? given->second.data() : nullptr);
    }
    return result;
  }

  std::map<std::string, ArrayType> input_types() const {
    std::map<std::string, ArrayType> types;
    for (const auto& [name, array] : arrays_) types.emplace(name, type_of(name, array));
    return types;
  }

  std::map<std::string, Array> arrays_;
  Plan plan_;
};

Pipeline load(const std::string& config, bool is_text, const std::map<std::string, std::string>& params,
              const std::string& device, const std::vector<std::string>& plugins, int threads, bool no_fuse,
              bool tune) {
  Options options{params, device, plugins, threads, no_fuse, tune};
  options.warn = [](const std::string& message) { pending_warnings.push_back(message); };
  return without_gil([&] { return is_text ? Pipeline::from_text(config, options) : Pipeline(config, options); });
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const char* name = error.kind() == Error::Kind::input ? "ConfigError" : "RunError";
    const std::string_view text = error.what();
    const auto message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
    PyErr_SetObject(nb::module_::import_("wavefuse").attr(name).ptr(), message.ptr());
  }
}

}  // namespace
}  // namespace wavefuse

NB_MODULE(_core, module) {
  using wavefuse::Call;
  using wavefuse::Pipeline;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(wavefuse::translate);
  module.attr("version") = wavefuse::version();
  module.def("load", wavefuse::load);
  nb::class_<Pipeline>(module, "Pipeline")
      .def("input_names", &Pipeline::input_names)
      .def("output_names", &Pipeline::output_names)
      .def("on", &Pipeline::on);
  nb::class_<Call>(module, "Call")
      .def(nb::init<const Pipeline&, std::map<std::string, wavefuse::Array>>())
      .def("outputs", &Call::outputs)
      .def("run_on_host", &Call::run_on_host)
      .def("run_on_device", &Call::run_on_device)
      .def("run_into_new", &Call::run_into_new);
}
