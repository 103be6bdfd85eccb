#pragma once

#include "driver_shim/hosting/uverbs/provider_abi.h"

namespace hcasim::i40iw {

// What libirdma expects of Linux's irdma on a generation 1 card.
const hosting::uverbs::Family& hosted_family();

}  // namespace hcasim::i40iw
