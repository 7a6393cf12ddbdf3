#include "plugin.hpp"

namespace wavefuse::plugins {

struct Multiply {
  static constexpr auto doc = "Multiply two inputs, with broadcasting.";
  Param<bool> conjugate{"conjugate", false, "Conjugate the second input."};

  Array operator()(Array a, Array b) const { return a * (conjugate ? conj(b) : b); }
};
WAVEFUSE_PLUGIN(stage<Multiply>("multiply"))

}  // namespace wavefuse::plugins
