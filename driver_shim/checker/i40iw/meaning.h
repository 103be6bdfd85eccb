#pragma once

#include "driver_shim/checker/descriptor.h"
#include "driver_shim/checker/i40iw/wqe_format.h"
#include "models/i40iw/layouts/cqe.h"

// What the X722's WQEs and CQEs say, in the terms of the verbs.
namespace hcasim::i40iw::inspection {

// IBV_WC_FATAL_ERR, for which our own provider has only `general_err`.
inline constexpr std::uint32_t wc_fatal_error = 19;

checker::RawBytes inline_data_of(const WqeBytes& bytes);

checker::Wqe meaning_of_send(const WqeBytes& bytes, std::uint32_t slot);
checker::Wqe meaning_of_receive(const WqeBytes& bytes, std::uint32_t slot);
checker::Cqe meaning_of_cqe(const Cqe& cqe);

}  // namespace hcasim::i40iw::inspection
