// The order in which a long spectrum lies between a transform along the last axis and its inverse.
#pragma once

#include <memory>

#include "ir/builder.hpp"
#include "plan/target.hpp"

namespace wavefuse::core {

class Folding {
 public:
  virtual ~Folding() = default;

  virtual NodeId forward(NodeId signal) = 0;
  virtual NodeId inverse(NodeId spectrum) = 0;
  // A value that meets the spectrum, in its order.
  virtual NodeId fold(NodeId x) = 0;
};

// The points in a row of the middle pass, or 0 if the transform needs only one pass, or can't be cut so.
std::int64_t complex_columns(std::int64_t length, std::int64_t element, const Target& target);
std::int64_t real_columns(std::int64_t length, std::int64_t element, const Target& target);

std::unique_ptr<Folding> complex_folding(Builder& builder, std::int64_t length, std::int64_t columns);
std::unique_ptr<Folding> real_folding(Builder& builder, std::int64_t length, std::int64_t columns);

}  // namespace wavefuse::core
