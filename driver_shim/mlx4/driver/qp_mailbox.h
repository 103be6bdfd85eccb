#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/verbs/driver.h"
#include "models/mlx4/layouts/contexts.h"

namespace hcasim::mlx4::driver {

// What the driver knows of a QP, and repeats in the context of each transition.
struct QpFacts {
  hca::Qpn qpn{};
  verbs::QpSpec spec;
  std::optional<hca::Xrcd> xrc_domain;  // of an XRC receiving QP
  std::uint32_t uar = 0;
  std::uint64_t mtt_offset = 0;
  std::uint8_t log_page_size = 0;
  host::BusAddress doorbell_record{};
  std::uint8_t log_max_message_bytes = 0;
  std::uint16_t static_rates = 0;  // a bit for each code that the card supports

  // As last set.
  hca::QpState state = hca::QpState::reset;
  hca::Access access = hca::Access::none;
  std::uint8_t max_dest_rd_atomic = 0;

  verbs::QpType type() const;
};

// The input of the command that makes a valid change, with the fields that Linux sets.
QpMailbox transition_mailbox(const QpFacts& qp, const verbs::QpAttributes& change);
verbs::QpAttributes attributes_of(const QpContext& context);

}  // namespace hcasim::mlx4::driver
