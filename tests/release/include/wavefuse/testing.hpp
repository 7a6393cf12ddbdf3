// For plugin authors' tests: runs stages on arrays.
//
//   const Array<float> x{{1, 2, 3, 4}, {2, 2}};
//   const auto y = run_stage<float>("my_stage: {gain: 2}", {.plugins = {PLUGIN_PATH}}, x);
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "wavefuse/pipeline.hpp"

namespace wavefuse::testing {

template <class T>
struct Array {
  std::vector<T> values;  // in C order
  std::vector<std::int64_t> shape = {static_cast<std::int64_t>(values.size())};
};

template <class T, int index = 0>
constexpr DType dtype_of() {
  using Types = std::tuple<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                           std::uint32_t, float, double, std::complex<float>, std::complex<double>>;
  if constexpr (std::is_same_v<T, std::tuple_element_t<index, Types>>) {
    return static_cast<DType>(index);
  } else {
    return dtype_of<T, index + 1>();
  }
}

// `stage` is one entry of a config's `stages`, on one line, and it reads all of the inputs. Throws wavefuse::Error if
// the stage refuses them, or if its result's elements are not of the type Result.
template <class Result, class... Inputs>
Array<Result> run_stage(const std::string& stage, const Options& options, const Array<Inputs>&... inputs) {
  std::map<std::string, ArrayType> types;
  std::string names;
  const auto add = [&]<class T>(const Array<T>& input) {
    const std::string name = "x" + std::to_string(types.size());
    std::size_t count = 1;
    for (const std::int64_t length : input.shape) count *= length;
    if (count != input.values.size()) throw Error(Error::Kind::input, "an input's shape does not match its values");
    types[name] = {dtype_of<T>(), input.shape};
    names += name + ", ";
  };
  (add(inputs), ...);
  const std::string entry = stage.find(':') == std::string::npos ? stage + ":" : stage;
  const std::string config =
      "inputs: {" + names + "}\nstages:\n  - " + entry + "\n    in: [" + names + "]\noutputs: {result: {}}\n";

  const Plan plan = Pipeline::from_text(config, options).plan(types);
  const Port& port = plan.outputs().front();
  if (port.type.dtype != dtype_of<Result>()) {
    throw Error(Error::Kind::input, "the result's dtype is " + std::string(name_of(port.type.dtype)));
  }
  Array<Result> result{std::vector<Result>(port.bytes / sizeof(Result)), port.type.shape};
  plan.run_on_host({inputs.values.data()...}, {result.values.data()});
  return result;
}

}  // namespace wavefuse::testing
