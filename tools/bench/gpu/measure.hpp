// Device arrays and timing.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "wavefuse/pipeline.hpp"

// Throws unless the CUDA or cuFFT status is 0.
void check(int status, const char* call);
#define CHECK(call) check(call, #call)

struct Array {
  Array(wavefuse::DType dtype, std::size_t bytes);
  explicit Array(const wavefuse::Port& port) : Array(port.type.dtype, port.bytes) {}

  template <class T>
  T* as() const {
    return static_cast<T*>(memory.get());
  }
  bool is_double() const;
  bool is_integer() const { return dtype == wavefuse::DType::int16; }
  void randomize(unsigned seed) const;
  void poison() const;
  // The same values in double precision. Integers stay as they are.
  Array widened() const;
  // The relative L2 error against a double-precision array.
  double error_from(const Array& expected) const;

  wavefuse::DType dtype;
  std::size_t bytes;
  std::shared_ptr<void> memory;
};

using Work = std::function<void()>;
// Runs a plan of one output on the default stream.
Work bind(const wavefuse::Plan& plan, const std::vector<Array>& inputs, const Array& output);

// Medians: between two events on the device, and on the host from the launch until the result is ready.
double device_ms(const Work& work);
double latency_ms(const Work& work);
