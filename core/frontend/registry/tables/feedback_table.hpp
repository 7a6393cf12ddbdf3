#pragma once

#include "wavefuse/abi/feedback.h"

namespace wavefuse::core::crossing {

const wf_builder_feedback& feedback_table();

}  // namespace wavefuse::core::crossing
