// XRC, where each send names the SRQ that is to receive it.
#include <fcntl.h>

#include "tools/validate/cases/catalogue.h"
#include "tools/validate/fixture/posting.h"

namespace hcasim::validate {
namespace {

Owned<ibv_xrcd> open_domain(const Host& host) {
  ibv_xrcd_init_attr wanted{IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT};
  return make(
      "ibv_open_xrcd", [&] { return ibv_open_xrcd(host.context(), &wanted); }, "ibv_close_xrcd",
      ibv_close_xrcd);
}

Owned<ibv_qp> make_xrc_qp(const Host& host, ibv_qp_init_attr_ex wanted) {
  return make(
      "ibv_create_qp_ex", [&] { return ibv_create_qp_ex(host.context(), &wanted); },
      "ibv_destroy_qp", ibv_destroy_qp);
}

Owned<ibv_srq> make_xrc_srq(const Host& host, ibv_xrcd* domain, const Cq& cq) {
  ibv_srq_init_attr_ex wanted{.attr = {.max_wr = 7, .max_sge = 2},
                              .comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
                                           IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ,
                              .srq_type = IBV_SRQT_XRC,
                              .pd = host.pd(),
                              .xrcd = domain,
                              .cq = cq.get()};
  return make(
      "ibv_create_srq_ex", [&] { return ibv_create_srq_ex(host.context(), &wanted); },
      "ibv_destroy_srq", ibv_destroy_srq);
}

class XrcLink {
 public:
  explicit XrcLink(Hosts& hosts)
      : hosts_{hosts},
        sends_{hosts.client, 31},
        receives_{hosts.server, 31},
        domain_{open_domain(hosts.server)},
        sender_{make_xrc_qp(hosts.client,
                            {.send_cq = sends_.get(),
                             .cap = {.max_send_wr = 8, .max_send_sge = 3, .max_inline_data = 64},
                             .qp_type = IBV_QPT_XRC_SEND,
                             .comp_mask = IBV_QP_INIT_ATTR_PD,
                             .pd = hosts.client.pd()})},
        receiver_{make_xrc_qp(hosts.server, {.qp_type = IBV_QPT_XRC_RECV,
                                             .comp_mask = IBV_QP_INIT_ATTR_XRCD,
                                             .xrcd = domain_.get()})} {
    connect_qp(sender_.get(), hosts.client.path_to(hosts.server, false), receiver_->qp_num);
    connect_qp(receiver_.get(), hosts.server.path_to(hosts.client, false), sender_->qp_num);
  }

  Owned<ibv_srq> make_srq() const { return make_xrc_srq(hosts_.server, domain_.get(), receives_); }

  void send(ibv_srq* srq, const Work& work) {
    Receives posted{hosts_.server, srq};
    posted.post(1, {10, work.length()});
    const Receives::Posted buffer = posted.consume();
    Entries data = hosts_.client.take(work.gather);
    std::vector<ibv_send_wr> list{{.wr_id = next_wr_id(),
                                   .sg_list = data.data(),
                                   .num_sge = static_cast<int>(data.size()),
                                   .opcode = IBV_WR_SEND,
                                   .send_flags = work.flags}};
    must("ibv_get_srq_num", [&] { return ibv_get_srq_num(srq, &list[0].qp_type.xrc.remote_srqn); });
    const auto post = [&](ibv_send_wr* first, ibv_send_wr** refused) {
      return ibv_post_send(sender_.get(), first, refused);
    };
    if (post_list("ibv_post_send", list, post) == 0)
      fail(rule::post_result, "a valid XRC send was refused");

    hosts_.server.expect(buffer.entries, hosts_.client.expected(data));
    sends_.expect(sender_->qp_num, Side::send, {.wr_id = list[0].wr_id, .opcode = IBV_WC_SEND});
    receives_.expect(receiver_->qp_num, Side::receive,
                     {.wr_id = buffer.wr_id, .opcode = IBV_WC_RECV, .length = work.length()});
  }

  void drain() {
    sends_.drain();
    receives_.drain();
    hosts_.server.check_memory();
  }

 private:
  Hosts& hosts_;
  Cq sends_;
  Cq receives_;
  Owned<ibv_xrcd> domain_;
  Owned<ibv_qp> sender_;
  Owned<ibv_qp> receiver_;
};

void two_srqs(Hosts& hosts) {
  XrcLink link{hosts};
  const Owned<ibv_srq> first = link.make_srq();
  const Owned<ibv_srq> second = link.make_srq();
  for (std::uint32_t round = 0; round < 20; ++round) {
    link.send(first.get(), {IBV_WR_SEND, uneven(1 + round % 3)});
    link.send(second.get(), {IBV_WR_SEND, {1 + 3 * round}, signalled_inline});
    if (round % 3 == 1) link.drain();
  }
}

}  // namespace

void add_xrc_cases(Catalogue& catalogue) {
  catalogue.push_back({"xrc", "sends to two SRQs through one XRC QP", two_srqs, needs::xrc});
}

}  // namespace hcasim::validate
