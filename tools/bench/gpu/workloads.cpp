#include "workloads.hpp"

#include <cuda_runtime_api.h>
#include <cufftXt.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels.hpp"

namespace {

using wavefuse::DType;
using Lengths = std::vector<std::int64_t>;

constexpr std::int64_t samples = std::int64_t{1} << 26;

std::int64_t product(const Lengths& lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{1}, std::multiplies());
}

// With `columns`, the batch is the last axis and not the first.
std::shared_ptr<cufftHandle> make_plan(const Lengths& shape, std::int64_t batch, cufftType type, bool columns = false) {
  std::vector<int> lengths(shape.begin(), shape.end());
  int* const layout = columns ? lengths.data() : nullptr;
  const auto count = static_cast<int>(batch);
  cufftHandle handle = 0;
  CHECK(cufftPlanMany(&handle, static_cast<int>(lengths.size()), lengths.data(), layout, count, 1, layout, count, 1,
                      type, count));
  return {new cufftHandle(handle), [](const cufftHandle* plan) {
            cufftDestroy(*plan);
            delete plan;
          }};
}

template <class T>
Work filter_chain(const Lengths& shape, const std::vector<Array>& inputs, const Array& output) {
  const std::int64_t points = product(shape);
  const auto count = static_cast<std::int64_t>(inputs[0].bytes / sizeof(T));
  const auto plan = make_plan(shape, count / points, sizeof(T) == 8 ? CUFFT_Z2Z : CUFFT_C2C);
  return [=, data = output.as<T>()] {
    to_complex(inputs[0].as<T>(), data, count);
    CHECK(cufftXtExec(*plan, data, data, CUFFT_FORWARD));
    multiply_and_scale(data, inputs[1].as<T>(), points, count, 1.0 / static_cast<double>(points));
    CHECK(cufftXtExec(*plan, data, data, CUFFT_INVERSE));
  };
}

template <class T>
Work real_chain(const Lengths& shape, const Array& input, const Array& output) {
  const auto forward = make_plan(shape, 1, sizeof(T) == 8 ? CUFFT_D2Z : CUFFT_R2C);
  const auto inverse = make_plan(shape, 1, sizeof(T) == 8 ? CUFFT_Z2D : CUFFT_C2R);
  const std::int64_t cells = product(shape);
  const Array spectrum(output.dtype, cells / shape.back() * (shape.back() + 2) * sizeof(T));
  return [=] {
    CHECK(cufftXtExec(*forward, input.as<T>(), spectrum.as<T>(), CUFFT_FORWARD));
    CHECK(cufftXtExec(*inverse, spectrum.as<T>(), output.as<T>(), CUFFT_INVERSE));
    scale_reals(output.as<T>(), cells, 1.0 / static_cast<double>(cells));
  };
}

template <class T>
Work psd_chain(const Array& iq, const Array& output) {
  const std::size_t size = output.bytes / sizeof(T);
  std::vector<T> weights(size);
  for (std::size_t i = 0; i < size; i++) {
    weights[i] = std::pow(std::sin(std::numbers::pi * static_cast<double>(i) / static_cast<double>(size)), 2) / 32768;
  }
  const Array window(output.dtype, output.bytes);
  CHECK(cudaMemcpy(window.as<T>(), weights.data(), window.bytes, cudaMemcpyHostToDevice));
  const Array frames(output.dtype, sizeof(T) * 2 * samples);
  const auto count = static_cast<std::int64_t>(samples / size);
  const auto plan = make_plan({static_cast<std::int64_t>(size)}, count, sizeof(T) == 8 ? CUFFT_Z2Z : CUFFT_C2C);
  return [=] {
    convert_and_window(iq.as<std::int16_t>(), window.as<T>(), frames.as<T>(), size, samples);
    CHECK(cufftXtExec(*plan, frames.as<T>(), frames.as<T>(), CUFFT_FORWARD));
    mean_power(frames.as<T>(), output.as<T>(), size, count);
  };
}

Workload filter(const Lengths& shape, double target, bool wide = false, std::int64_t total = samples) {
  std::string name;
  std::string axes;
  for (std::size_t i = 0; i < shape.size(); i++) {
    name += (i == 0 ? "filter_" : "x") + std::to_string(shape[i]);
    axes += (i == 0 ? "[" : ", ") + std::to_string(i + 1);
  }
  Lengths batched = shape;
  const std::int64_t batch = total / product(shape);
  batched.insert(batched.begin(), batch > 1 ? batch / 2 * 2 : 1);
  return {wide ? name + "_float64" : name,
          "filter.yaml",
          {{"axes", axes + "]"}},
          {{"signal", {wide ? DType::float64 : DType::float32, batched}},
           {"filter", {wide ? DType::complex128 : DType::complex64, shape}}},
          [=](const std::vector<Array>& inputs, const Array& output) {
            return output.is_double() ? filter_chain<double>(shape, inputs, output)
                                      : filter_chain<float>(shape, inputs, output);
          },
          target};
}

}  // namespace

Work bare_transform(const Lengths& shape, const std::vector<int>& axes, const Array& input, const Array& output) {
  const auto first = shape.begin() + axes.front();
  const auto last = shape.begin() + axes.back() + 1;
  const std::int64_t before = product({shape.begin(), first});
  const std::int64_t after = product({last, shape.end()});
  const bool real = input.dtype != output.dtype;
  if (last - first != std::ssize(axes) || axes.size() > 3 || (after > 1 && (before > 1 || real))) return {};
  const cufftType type = output.is_double() ? (real ? CUFFT_D2Z : CUFFT_Z2Z) : (real ? CUFFT_R2C : CUFFT_C2C);
  const auto plan = make_plan({first, last}, before * after, type, after > 1);
  return [=] { CHECK(cufftXtExec(*plan, input.memory.get(), output.memory.get(), CUFFT_FORWARD)); };
}

// The targets are for an H100.
std::vector<Workload> workloads() {
  Workload latency = filter({64, 64}, 1.8, false, 4096);
  latency.name = "latency_64x64";
  latency.latency = true;
  const auto real = [](const std::vector<Array>& inputs, const Array& output) {
    const Lengths shape{768, 512, 1024};
    return output.is_double() ? real_chain<double>(shape, inputs[0], output)
                              : real_chain<float>(shape, inputs[0], output);
  };
  const auto psd = [](const std::vector<Array>& inputs, const Array& output) {
    return output.is_double() ? psd_chain<double>(inputs[0], output) : psd_chain<float>(inputs[0], output);
  };
  return {filter({64, 64}, 4),
          filter({1024}, 3.7),
          filter({4096}, 3.7),
          filter({65536}, 3.6),
          filter({1048576}, 2.6),
          filter({512, 512}, 3.5),
          filter({4096, 4096}, 2.2),
          filter({64, 64, 128}, 3.8),
          filter({256, 256, 256}, 2.4),
          {"real_768x512x1024", "real.yaml", {}, {}, real, 2},
          {"psd_4096", "psd.yaml", {}, {}, psd, 4},
          latency,
          filter({1000}, 4.1),
          filter({3000}, 2.5),
          filter({4096}, 2.5, true),
          filter({1023}, 2.5),
          filter({4099}, 1.2)};
}
