#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/verbs/work.h"

namespace hcasim::verbs {

inline constexpr std::uint32_t max_psn = 0xffffff;

enum class MigrationState : std::uint8_t { migrated, rearm, armed };

struct AlternatePath {
  Path path;
  std::uint16_t pkey_index = 0;
  std::uint8_t timeout = 0;
};

// A modification changes the fields that are present. PSNs are cut to 24 bits.
struct QpAttributes {
  std::optional<QpState> state;
  std::optional<Access> access;
  std::optional<std::uint32_t> qkey;
  std::optional<Path> path;
  std::optional<std::uint32_t> path_mtu;  // in bytes
  std::optional<Qpn> dest_qpn;
  std::optional<std::uint32_t> rq_psn;
  std::optional<std::uint8_t> max_dest_rd_atomic;
  std::optional<std::uint8_t> min_rnr_timer;
  std::optional<std::uint32_t> sq_psn;
  std::optional<std::uint8_t> max_rd_atomic;
  std::optional<std::uint8_t> timeout;
  std::optional<std::uint8_t> retry_count;
  std::optional<std::uint8_t> rnr_retry;
  std::optional<std::uint16_t> pkey_index;
  std::optional<std::uint8_t> port;
  std::optional<QpState> current_state;  // in place of what the driver believes it to be
  std::optional<bool> notify_drained;    // asks for sq_drained, on going to SQD
  std::optional<AlternatePath> alternate_path;
  std::optional<MigrationState> migration_state;
  bool draining = false;  // only from a query
};

enum class QpType : std::uint8_t { rc, uc, ud, xrc_send, xrc_receive };

// True if the verbs allow the transition, `change` holds every field that it needs and none that
// it does not take, and each value is in range.
bool is_valid_change(QpType type, QpState from, const QpAttributes& change);

// What one end of a connection chooses for itself. The timers are in InfiniBand's encodings.
struct ConnectionSettings {
  std::uint32_t path_mtu = 2048;
  std::uint8_t timeout = 14;
  std::uint8_t retry_count = 7;
  std::uint8_t rnr_retry = 7;
  std::uint8_t min_rnr_timer = 12;
  std::uint8_t max_rd_atomic = 16;
  std::uint8_t max_dest_rd_atomic = 16;
  std::uint32_t starting_psn = 0;  // of this end's requests
};

// What it must know of the other end.
struct Peer {
  Lid lid{};
  Qpn qpn{};
  std::uint32_t starting_psn = 0;
};

// To INIT, on the first port and in its first partition.
QpAttributes initial(Service service, Access rights, std::uint32_t queue_key = 0);
QpAttributes ready_to_receive(Service service, const ConnectionSettings& own, const Peer& peer);
QpAttributes ready_to_send(Service service, const ConnectionSettings& own);

}  // namespace hcasim::verbs
