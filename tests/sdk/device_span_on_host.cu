// This must not compile.
#include "wavefuse/sdk/span.hpp"

float first_on_host(wavefuse::sdk::DeviceSpan<float> samples) { return samples[0]; }
