#pragma once

#include "wavefuse/abi/events.h"

namespace wavefuse::core::crossing {

const wf_builder_events& events_table();

}  // namespace wavefuse::core::crossing
