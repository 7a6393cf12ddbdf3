// Inputs that the config itself supplies.
#pragma once

#include "io/source.hpp"

namespace wavefuse::core {

// Fills in `layout` and `stored` from the entry's `values`.
void list_values(InputSource& source, const InputEntry& entry, const Scope& earlier, const Warn& warn);
// From the entry's `shape`.
Shape generated_shape(const InputEntry& entry, const Scope& earlier);
// Fills in `generator` and the elements' type. The source already has its shape and axes.
void describe_generator(InputSource& source, const InputEntry& entry, int position, const Scope& earlier,
                        const Warn& warn);

// A weak array of zeros that only lends its shape and axes.
NodeId placeholder(Builder& builder, const Shape& shape, const std::vector<Axis>& axes);

}  // namespace wavefuse::core
