// A stage that describes its work. It runs on every back end, streams, and fuses into the transforms around it.
#include "wavefuse/sdk.hpp"

using namespace wavefuse::sdk;

struct SoftClip {
  static constexpr auto doc = "Limit magnitude smoothly.";
  Param<double> knee{"knee", 1.0, "Magnitude at which the gain halves.", {.primary = true, .min = 1e-30}};

  Array operator()(Array x) const { return x / (1 + abs(x) / knee); }
};
WAVEFUSE_PLUGIN(stage<SoftClip>("soft_clip"))
