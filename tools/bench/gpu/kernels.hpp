// The kernels that a careful cuFFT user writes between the calls, and those that make and check data.
// T is float or double. Complex data is pairs of T, and all run on the default stream.
#pragma once

#include <cstddef>
#include <cstdint>

// These take an even number of samples, and move 16 bytes at a time in single precision.
template <class T>
void to_complex(const T* real, T* complex, std::size_t count);
template <class T>
void multiply_and_scale(T* data, const T* filter, std::size_t points, std::size_t count, double scale);
template <class T>
void scale_reals(T* data, std::size_t count, double scale);

template <class T>
void convert_and_window(const std::int16_t* iq, const T* window, T* frames, std::size_t size, std::size_t count);
template <class T>
void mean_power(const T* spectra, T* mean, std::size_t size, std::size_t frames);

// Uniform in [-0.5, 0.5), or over all of an integer type.
template <class T>
void fill_random(T* data, std::size_t count, unsigned seed);
template <class T>
void widen(const T* from, double* to, std::size_t count);
template <class T>
double relative_error(const T* got, const double* expected, std::size_t count);
