#pragma once

#include "driver_shim/checker/descriptor.h"

// The X722's structures, field by field. Bytes that are not given read as zero.
namespace hcasim::i40iw::inspection {

checker::Fields send_fields(ConstBytes bytes);
checker::Fields receive_fields(ConstBytes bytes);
checker::Fields cqe_fields(ConstBytes bytes);
checker::Fields cq_shadow_fields(ConstBytes bytes);

}  // namespace hcasim::i40iw::inspection
