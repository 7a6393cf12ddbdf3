// Binned sums that have the same bits on every run. Floating-point atomics would add in whatever order the threads
// arrive, so values are added as integers instead: in fixed point, below the largest exponent in their own bin.
// A slot is one part, real or imaginary, of a bin.
#pragma once

#include "complex.cuh"

using u64 = unsigned long long;

struct Totals {
  u64* limbs;           // (copies, Limbs, slots); blocks spread over the copies, to contend less
  unsigned* exponents;  // biased, as in a double
  unsigned* specials;
  i64 slots;
  int copies;
  int limb_bits;  // few enough that no sum overflows
};

enum Special : unsigned { plus_infinity = 1, minus_infinity = 2, not_a_number = 3 };

INLINE unsigned exponent_of(double x) { return __double_as_longlong(x) >> 52 & 0x7ff; }

template <class Visit>
INLINE void each_index(i64 count, Visit visit) {
  const i64 threads = static_cast<i64>(gridDim.x) * blockDim.x;
  for (i64 i = static_cast<i64>(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += threads) visit(i);
}

// Visits each part that is not zero, of each value that has a bin.
template <int Parts, class T, class Bin, class Visit>
INLINE void each_value(const T* values, const Bin* bins, i64 count, i64 slots, Visit visit) {
  each_index(count * Parts, [&](i64 i) {
    const double bin = load(bins + i / Parts);
    const double x = load(values + i);
    if (bin >= 0 && bin < slots / Parts && x != 0) visit(static_cast<i64>(bin) * Parts + i % Parts, x);
  });
}

template <int Limbs>
INLINE void clear_totals(Totals totals) {
  each_index(totals.slots * totals.copies * Limbs, [&](i64 i) { totals.limbs[i] = 0; });
  each_index(totals.slots, [&](i64 i) { totals.exponents[i] = totals.specials[i] = 0; });
}

template <int Parts, class T, class Bin>
INLINE void find_exponents(const T* values, const Bin* bins, i64 count, Totals totals) {
  each_value<Parts>(values, bins, count, totals.slots, [&](i64 slot, double x) {
    const unsigned exponent = exponent_of(x);
    if (exponent == 0x7ff) {
      atomicOr(totals.specials + slot, x > 0 ? plus_infinity : x < 0 ? minus_infinity : not_a_number);
    } else if (exponent > *static_cast<volatile unsigned*>(totals.exponents + slot)) {
      atomicMax(totals.exponents + slot, exponent);
    }
  });
}

// Every finite value in the slot is below 2 to this power.
INLINE int scale_of(const Totals& totals, i64 slot) { return static_cast<int>(totals.exponents[slot]) - 1022; }

template <int Parts, int Limbs, class T, class Bin>
INLINE void add_values(const T* values, const Bin* bins, i64 count, Totals totals) {
  u64* const limbs = totals.limbs + blockIdx.x % totals.copies * Limbs * totals.slots;
  const double base = static_cast<double>(1LL << totals.limb_bits);
  each_value<Parts>(values, bins, count, totals.slots, [&](i64 slot, double x) {
    if (exponent_of(x) == 0x7ff) return;
    double rest = ldexp(x, -scale_of(totals, slot));
    EACH(limb, Limbs) {
      rest *= base;
      const i64 whole = static_cast<i64>(rest);
      rest -= static_cast<double>(whole);
      if (whole != 0) atomicAdd(limbs + limb * totals.slots + slot, static_cast<u64>(whole));
    }
  });
}

template <int Limbs, class T>
INLINE void write_totals(T* output, Totals totals) {
  each_index(totals.slots, [&](i64 slot) {
    double sum = 0;
    for (int limb = Limbs - 1; limb >= 0; limb--) {
      u64 whole = 0;
      for (i64 copy = 0; copy < totals.copies; copy++)
        whole += totals.limbs[(copy * Limbs + limb) * totals.slots + slot];
      sum = ldexp(sum + static_cast<double>(static_cast<i64>(whole)), -totals.limb_bits);
    }
    sum = ldexp(sum, scale_of(totals, slot));
    const double infinity = __longlong_as_double(0x7ff0000000000000);
    if (totals.specials[slot] != 0) sum = totals.specials[slot] & plus_infinity ? infinity : 0;
    if (totals.specials[slot] & minus_infinity) sum -= infinity;
    output[slot] = static_cast<T>(sum);
  });
}
