#pragma once

#include "wavefuse/abi/order.h"

namespace wavefuse::core::crossing {

const wf_builder_order* order_table();

}  // namespace wavefuse::core::crossing
