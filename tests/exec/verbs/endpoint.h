// A queue pair with a CQ for each direction. A completion that no case claims is a failure.
#pragma once

#include <set>

#include "tests/exec/verbs/request.h"

namespace hcasim::test {

using WrId = std::uint64_t;
using Statuses = std::set<ibv_wc_status>;

struct QpSettings {
  ibv_qp_type type = IBV_QPT_RC;
  std::uint32_t depth = 32;
  std::uint32_t max_inline = 0;
  std::uint8_t timeout = 14;
  std::uint8_t retry_count = 7;
  std::uint8_t rnr_retry = 7;
  ibv_srq* srq = nullptr;  // Taken only by an endpoint of the SRQ's protection domain.
};

class Endpoint {
 public:
  static constexpr std::uint32_t qkey = 0x600d;
  static constexpr std::uint32_t mtu_bytes = 1024;

  Endpoint(Host& owner, const QpSettings& settings);
  ~Endpoint();

  ibv_qp* qp() const { return qp_.get(); }
  ibv_cq* send_cq() const { return send_cq_.get(); }
  ibv_cq* receive_cq() const { return receive_cq_.get(); }
  ibv_comp_channel* channel() const { return channel_.get(); }  // The receive CQ's.

  // From RESET to RTS. A UD endpoint takes nothing from its peer.
  void connect(const Card& peer, std::uint32_t peer_qpn);
  void move_to(ibv_qp_state state, ibv_qp_attr attributes = {}, int mask = 0);
  ibv_qp_state state() const;
  void await_state(ibv_qp_state wanted) const;

  static WrId next_id();
  WrId post(const Request& request) { return post_list({request}).front(); }
  std::vector<WrId> post_list(std::vector<Request> requests);
  WrId post_receive(const Slices& buffers);

  // Each takes the next completion of its CQ.
  ibv_wc next_receive() { return next(receive_cq()); }
  ibv_wc sent(WrId id, ibv_wc_opcode opcode);
  ibv_wc received(WrId id, std::size_t length, unsigned flags = 0,
                  ibv_wc_opcode opcode = IBV_WC_RECV);
  void send_ended(WrId id, const Statuses& allowed) { ended(send_cq(), id, allowed); }
  void receive_ended(WrId id, const Statuses& allowed) { ended(receive_cq(), id, allowed); }
  bool stays_idle();

  Host& host;

 private:
  ibv_wc next(ibv_cq* cq);
  ibv_wc ended(ibv_cq* cq, WrId id, const Statuses& allowed);
  bool is_idle();

  QpSettings settings_;
  Owned<ibv_comp_channel> channel_;
  Owned<ibv_cq> send_cq_;
  Owned<ibv_cq> receive_cq_;
  Owned<ibv_qp> qp_;
};

}  // namespace hcasim::test

template <>
struct Catch::StringMaker<ibv_wc_status> {
  static std::string convert(ibv_wc_status status) { return ibv_wc_status_str(status); }
};
