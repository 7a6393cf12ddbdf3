#pragma once

#include "arrays.hpp"

namespace wavefuse::python {

// A plan, and the arrays that it was chosen for.
class Call {
 public:
  using Addresses = std::vector<std::uintptr_t>;

  Call(const Pipeline& pipeline, Arrays arrays)
      : arrays_(std::move(arrays)),
        plan_(without_gil([&, types = types_of(arrays_)] { return pipeline.plan(types); })) {}

  // A backward pass.
  Call(const Pipeline& pipeline, Arrays arrays, const Arrays& gradients, const std::vector<std::string>& wanted)
      : arrays_(std::move(arrays)), plan_(without_gil([&, types = types_of(arrays_), given = types_of(gradients)] {
          return pipeline.plan_gradients(types, given, wanted);
        })) {
    for (const auto& [name, array] : gradients) arrays_.emplace(name + ".grad", array);
  }

  // The same plan for arrays that are known to be like the first ones. A run is `given` their addresses in this order.
  Call on(std::vector<std::string> names) const { return {plan_, std::move(names)}; }

  nb::list outputs() const { return outputs_of(plan_.outputs()); }

  void run_on_host(const Addresses& given, const Addresses& outputs) const {
    without_gil([&] {
      plan_.run_on_host(inputs<const void*>(given), pointers<void*>(outputs));
      return true;
    });
  }

  void run_on_device(const Addresses& given, const Addresses& outputs, std::uintptr_t stream) const {
    without_gil([&] {
      plan_.run_on_device(inputs<DevicePointer>(given), pointers<DevicePointer>(outputs), pointer(stream));
      return true;
    });
  }

  // The same on arrays that are not known to fit.
  void run_into(const std::vector<Array>& results, int gpu, std::uintptr_t stream) const {
    Arrays earlier;
    std::vector<std::uintptr_t> addresses;
    for (const Port& port : plan_.outputs()) {
      const Array& result = results.at(addresses.size());
      check_place(port.name, result, gpu >= 0);
      check_result(port, result, arrays_);
      check_result(port, result, earlier);
      earlier.emplace(port.name, result);
      addresses.push_back(reinterpret_cast<std::uintptr_t>(result.data()));
    }
    gpu < 0 ? run_on_host({}, addresses) : run_on_device({}, addresses, stream);
  }

  void synchronize(std::uintptr_t stream) const {
    without_gil([&] {
      plan_.synchronize(pointer(stream));
      return true;
    });
  }

  bool finds_events() const { return plan_.finds_events(); }

  // For events, and for libraries whose arrays cannot be written: the results are finished, and in memory of our own.
  nb::list collect(int gpu, std::uintptr_t stream) const {
    const std::vector<Plan::Result> results = without_gil([&] {
      return gpu < 0 ? plan_.collect_on_host(inputs<const void*>())
                     : plan_.collect_on_device(inputs<DevicePointer>(), pointer(stream));
    });
    nb::list list;
    for (const Port& port : plan_.outputs()) {
      const auto& [type, data] = results[list.size()];
      list.append(nb::make_tuple(output_of(port.name, type, port.axes), object_over(data, type, gpu)));
    }
    return list;
  }

 private:
  Call(Plan plan, std::vector<std::string> names) : names_(std::move(names)), plan_(std::move(plan)) {}

  static void* pointer(std::uintptr_t address) { return reinterpret_cast<void*>(address); }

  template <class Pointer>
  static std::vector<Pointer> pointers(const std::vector<std::uintptr_t>& addresses) {
    std::vector<Pointer> result(addresses.size());
    std::transform(addresses.begin(), addresses.end(), result.begin(),
                   [](auto each) { return Pointer(pointer(each)); });
    return result;
  }

  template <class Pointer>
  std::vector<Pointer> inputs(const Addresses& addresses = {}) const {
    std::vector<Pointer> result;
    for (const Port& port : plan_.inputs()) {
      if (const auto given = arrays_.find(port.name); given != arrays_.end()) {
        check_place(port.name, given->second, std::is_same_v<Pointer, DevicePointer>);
        result.emplace_back(given->second.data());
      } else {
        const auto name = std::ranges::find(names_, port.name);
        result.emplace_back(name != names_.end() ? pointer(addresses.at(name - names_.begin())) : nullptr);
      }
    }
    return result;
  }

  // From an array's lowest byte to the one after its highest.
  static std::pair<std::intptr_t, std::intptr_t> reach_of(const Array& array) {
    if (array.size() == 0) return {};
    const ArrayType type = type_of({}, array);
    const auto size = static_cast<std::intptr_t>(array.itemsize());
    std::intptr_t low = reinterpret_cast<std::intptr_t>(array.data());
    std::intptr_t high = low + size;
    for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
      (type.strides[axis] < 0 ? low : high) += type.strides[axis] * (type.shape[axis] - 1) * size;
    }
    return {low, high};
  }

  static void check_result(const Port& port, const Array& array, const Arrays& others) {
    const std::string name = "out['" + port.name + "']";
    const ArrayType type = type_of(port.name, array);
    if (array.dtype() != dlpack_types.at(static_cast<int>(port.type.dtype)) || type.shape != port.type.shape) {
      const nb::str shape(nb::handle(nb::tuple(nb::cast(port.type.shape))));
      throw Error(Error::Kind::input,
                  name + " must be " + std::string(name_of(port.type.dtype)) + " of shape " + shape.c_str());
    }
    if (!is_dense(type)) throw Error(Error::Kind::input, name + " must be dense, and in C order");
    const auto own = reach_of(array);
    const auto shared = std::ranges::find_if(others, [&](const auto& other) {
      const auto [low, high] = reach_of(other.second);
      return own.first < high && low < own.second;
    });
    if (shared != others.end()) throw Error(Error::Kind::input, name + " shares memory with '" + shared->first + "'");
  }

  Arrays arrays_;
  std::vector<std::string> names_;  // in their place
  Plan plan_;
};

}  // namespace wavefuse::python
