// The wavefuse plugin SDK: header-only C++20 over the C ABI. Names in sdk::detail are not public.
//
//   using namespace wavefuse::sdk;
//
//   struct SoftClip {
//     static constexpr auto doc = "Limit magnitude smoothly.";
//     Param<double> knee{"knee", 1.0, "Magnitude at which the gain halves."};
//
//     Array operator()(Array x) const { return x / (1 + abs(x) / knee); }
//   };
//   WAVEFUSE_PLUGIN(stage<SoftClip>("soft_clip"))
#pragma once

#include "wavefuse/sdk/custom.hpp"
#include "wavefuse/sdk/events.hpp"
#include "wavefuse/sdk/format.hpp"
#include "wavefuse/sdk/plugin.hpp"
#include "wavefuse/sdk/primitives.hpp"
#include "wavefuse/sdk/stage.hpp"
