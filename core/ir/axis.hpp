// What an axis's indices mean, and how each primitive changes that.
#pragma once

#include <cstdint>
#include <string_view>

#include "wavefuse/abi/types.h"

namespace wavefuse::core {

using Axis = wf_axis;

Axis plain_axis();

void set_unit(Axis& axis, std::string_view unit);
double coordinate(const Axis& axis, std::int64_t index);

Axis sliced(Axis axis, std::int64_t start, std::int64_t step);
Axis padded(Axis axis, std::int64_t before);
Axis rolled(Axis axis, std::int64_t shift, std::int64_t length);
Axis to_frequency(const Axis& axis, std::int64_t length, bool one_sided);
Axis from_frequency(const Axis& axis, std::int64_t length);

// Gives a frequency axis the centre frequency and the segments that it lacks, from a spectrum that it meets.
void inherit_spectrum(Axis& into, const Axis& other);
// Gives an axis the fields that `stft` leaves on a frequency axis.
void copy_segments(Axis& into, const Axis& from);

}  // namespace wavefuse::core
