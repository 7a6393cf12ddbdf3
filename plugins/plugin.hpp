// What every built-in plugin starts from. The headers in this folder use nothing but the public SDK.
#pragma once

#include <cstdint>
#include <numbers>
#include <optional>

#include "wavefuse/sdk.hpp"

namespace wavefuse::plugins {

using namespace sdk;  // NOLINT(google-build-using-namespace)
using std::int64_t;
using std::optional;
using std::numbers::pi;

}  // namespace wavefuse::plugins
