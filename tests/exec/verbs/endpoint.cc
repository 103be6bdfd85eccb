#include "tests/exec/verbs/endpoint.h"

#include <thread>

namespace hcasim::test {

Endpoint::Endpoint(Host& owner, const QpSettings& settings) : host{owner}, settings_{settings} {
  ibv_context* context = host.card.context();
  const int entries = static_cast<int>(settings.depth);
  channel_ = own(ibv_create_comp_channel(context));
  send_cq_ = own(ibv_create_cq(context, entries, this, nullptr, 0));
  receive_cq_ = own(ibv_create_cq(context, entries, this, channel(), 0));

  const bool shares = settings.srq != nullptr && settings.srq->pd == host.pd();
  ibv_qp_init_attr wanted{.send_cq = send_cq(),
                          .recv_cq = receive_cq(),
                          .srq = shares ? settings.srq : nullptr,
                          .cap = {settings.depth, settings.depth, 3, 3, settings.max_inline},
                          .qp_type = settings.type};
  qp_ = own(ibv_create_qp(host.pd(), &wanted));
}

Endpoint::~Endpoint() {
  if (std::uncaught_exceptions() == 0) CHECK(is_idle());
}

void Endpoint::connect(const Card& peer, std::uint32_t peer_qpn) {
  constexpr std::uint32_t first_psn = 0xffffe0;  // So that longer cases see it wrap.
  const ibv_qp_attr all{.path_mtu = IBV_MTU_1024,
                        .qkey = qkey,
                        .rq_psn = first_psn,
                        .sq_psn = first_psn,
                        .dest_qp_num = peer_qpn,
                        .qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE |
                                           IBV_ACCESS_REMOTE_ATOMIC,
                        .ah_attr = host.card.path_to(peer),
                        .max_rd_atomic = 4,
                        .max_dest_rd_atomic = 4,
                        .min_rnr_timer = 12,
                        .port_num = Card::port_number,
                        .timeout = settings_.timeout,
                        .retry_cnt = settings_.retry_count,
                        .rnr_retry = settings_.rnr_retry};

  int init = IBV_QP_PORT | IBV_QP_PKEY_INDEX;
  int rtr = 0;
  int rts = IBV_QP_SQ_PSN;
  if (settings_.type == IBV_QPT_UD) {
    init |= IBV_QP_QKEY;
  } else {
    init |= IBV_QP_ACCESS_FLAGS;
    rtr |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
  }
  if (settings_.type == IBV_QPT_RC) {
    rtr |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    rts |= IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY;
  }
  move_to(IBV_QPS_INIT, all, init);
  move_to(IBV_QPS_RTR, all, rtr);
  move_to(IBV_QPS_RTS, all, rts);
}

void Endpoint::move_to(ibv_qp_state state, ibv_qp_attr attributes, int mask) {
  CAPTURE(state);
  attributes.qp_state = state;
  REQUIRE(ibv_modify_qp(qp(), &attributes, mask | IBV_QP_STATE) == 0);
}

ibv_qp_state Endpoint::state() const {
  ibv_qp_attr now{};
  ibv_qp_init_attr created{};
  REQUIRE(ibv_query_qp(qp(), &now, IBV_QP_STATE, &created) == 0);
  return now.qp_state;
}

void Endpoint::await_state(ibv_qp_state wanted) const {
  eventually([&] { return state() == wanted; });
  REQUIRE(state() == wanted);
}

WrId Endpoint::next_id() {
  static WrId last = 0;
  return ++last;
}

std::vector<WrId> Endpoint::post_list(std::vector<Request> requests) {
  std::vector<WrId> ids;
  for (Request& request : requests) {
    request.wr.wr_id = ids.emplace_back(next_id());
    request.wr.sg_list = request.entries.data();
    request.wr.num_sge = static_cast<int>(request.entries.size());
    request.wr.next = &request == &requests.back() ? nullptr : &(&request + 1)->wr;
  }
  ibv_send_wr* refused = nullptr;
  REQUIRE(ibv_post_send(qp(), &requests.front().wr, &refused) == 0);
  return ids;
}

WrId Endpoint::post_receive(const Slices& buffers) {
  std::vector<ibv_sge> entries = entries_of(buffers);
  ibv_recv_wr wr{
      .wr_id = next_id(), .sg_list = entries.data(), .num_sge = static_cast<int>(entries.size())};
  ibv_recv_wr* refused = nullptr;
  const int error = qp_->srq != nullptr ? ibv_post_srq_recv(qp_->srq, &wr, &refused)
                                        : ibv_post_recv(qp(), &wr, &refused);
  REQUIRE(error == 0);
  return wr.wr_id;
}

ibv_wc Endpoint::sent(WrId id, ibv_wc_opcode opcode) {
  const ibv_wc completion = ended(send_cq(), id, {IBV_WC_SUCCESS});
  REQUIRE(completion.opcode == opcode);
  return completion;
}

ibv_wc Endpoint::received(WrId id, std::size_t length, unsigned flags, ibv_wc_opcode opcode) {
  const ibv_wc completion = ended(receive_cq(), id, {IBV_WC_SUCCESS});
  REQUIRE(completion.opcode == opcode);
  REQUIRE(completion.byte_len == length);
  REQUIRE((completion.wc_flags & (IBV_WC_WITH_IMM | IBV_WC_WITH_INV)) == flags);
  return completion;
}

bool Endpoint::stays_idle() {
  std::this_thread::sleep_for(moment);
  return is_idle();
}

ibv_wc Endpoint::next(ibv_cq* cq) {
  ibv_wc completion{};  // libmlx4 adds IBV_WC_WITH_INV to whatever flags it finds here.
  int polled = 0;
  eventually([&] { return (polled = ibv_poll_cq(cq, 1, &completion)) != 0; });
  REQUIRE(polled == 1);
  REQUIRE(completion.qp_num == qp_->qp_num);
  return completion;
}

ibv_wc Endpoint::ended(ibv_cq* cq, WrId id, const Statuses& allowed) {
  const ibv_wc completion = next(cq);
  CAPTURE(completion.status, allowed);
  REQUIRE(completion.wr_id == id);
  REQUIRE(allowed.contains(completion.status));
  return completion;
}

bool Endpoint::is_idle() {
  ibv_wc completion{};
  return ibv_poll_cq(send_cq(), 1, &completion) == 0 &&
         ibv_poll_cq(receive_cq(), 1, &completion) == 0;
}

}  // namespace hcasim::test
