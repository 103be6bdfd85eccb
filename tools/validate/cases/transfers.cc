// Every opcode, flag, size and count of entries.
#include "tools/validate/cases/catalogue.h"

namespace hcasim::validate {
namespace {

Work work_of(ibv_wr_opcode opcode, const Lengths& gather, unsigned flags = IBV_SEND_SIGNALED) {
  Work work{opcode, gather, flags};
  if (work.is_atomic()) work.gather = {8};
  return work;
}

void every_flag(Link& link, ibv_qp_type type) {
  for (const ibv_wr_opcode opcode : link.opcodes()) {
    for (unsigned flags = 0; flags < IBV_SEND_INLINE; ++flags) {
      const Work work = work_of(opcode, {40}, flags);
      if ((flags & IBV_SEND_FENCE) != 0 && type != IBV_QPT_RC) continue;
      if ((flags & IBV_SEND_SOLICITED) != 0 && !work.takes_receive()) continue;
      // Alone, first in a list and second, since some cards are told of each in another place.
      link.post({work});
      link.post({work, work, plain_send});
      link.drain();
    }
  }
}

void opcodes(Hosts& hosts, ibv_qp_type type) {
  Link link{hosts, {.type = type}};
  every_flag(link, type);
}

void signal_all(Hosts& hosts) {
  Link link{hosts, {.signal_all = true}};
  every_flag(link, IBV_QPT_RC);
}

void sizes(Hosts& hosts, ibv_qp_type type) {
  Link link{hosts, {.type = type}};
  for (const ibv_wr_opcode opcode : link.opcodes()) {
    if (Work{opcode}.is_atomic()) continue;
    for (const std::uint32_t size : {1, 2, 7, 64, 255, 256, 1023, 1024, 1025, 4097, 65'539}) {
      if (type != IBV_QPT_UD || size <= Endpoint::mtu) link.run({opcode, {size}});
    }
  }
}

void entry_counts(Hosts& hosts, ibv_qp_type type) {
  const auto most = static_cast<std::uint32_t>(std::min(hosts.client.limits.max_sge, 16));
  Link link{hosts, {.type = type, .entries = most}};
  for (const ibv_wr_opcode opcode : link.opcodes()) {
    if (Work{opcode}.is_atomic()) continue;
    for (std::uint32_t count = 1; count <= std::min(most, link.most_entries(opcode)); ++count) {
      // Long lists come first, so that what a short one leaves in its slot is live.
      Work work{opcode, uneven(count)};
      work.scatter = uneven(most + 1 - count);
      work.scatter->back() += link.header_bytes() + work.length();
      link.run(work);
    }
  }
}

void global_routes(Hosts& hosts, ibv_qp_type type) {
  for (const bool global : {true, false}) {
    Link link{hosts, {.type = type, .global = global && !hosts.client.is_iwarp()}};
    for (const ibv_wr_opcode opcode : link.opcodes()) link.run(work_of(opcode, {100}));
  }
}

void both_ways(Hosts& hosts) {
  Link link{hosts};
  for (int round = 0; round < 6; ++round) {
    for (const ibv_wr_opcode opcode : link.opcodes()) link.post({work_of(opcode, {300})});
    link.drain();
    link.turn_round();
  }
}

// Ordinary requests go before and after, so that what one leaves in the provider shows in the next.
void among_others(Hosts& hosts, ibv_wr_opcode opcode, const std::vector<Lengths>& lists) {
  Link link{hosts};
  for (const Lengths& gather : lists) {
    if (gather.size() > link.most_entries(opcode)) continue;
    link.run({opcode, {30}});
    link.run({opcode, gather});
  }
  link.run(plain_send);
}

void empty_receives(Hosts& hosts, const std::vector<Work>& works) {
  Link link{hosts};
  for (const Work& work : works) {
    link.run(plain_send);
    link.run(work);
  }
  link.run(plain_send);
}

void add_zero_length_cases(Catalogue& catalogue, const std::string& name, ibv_wr_opcode opcode) {
  catalogue.push_back({"no-entries-" + name, "a request with num_sge 0",
                       [=](Hosts& hosts) { among_others(hosts, opcode, {Lengths{}}); }});
  catalogue.push_back({"empty-entry-" + name,
                       "an entry of length 0: alone, first, between and last", [=](Hosts& hosts) {
                         among_others(hosts, opcode, {Lengths{0}, {0, 9}, {9, 0, 9}, {9, 0}});
                       }});
}

}  // namespace

void add_transfer_cases(Catalogue& catalogue) {
  add_for_each_service(catalogue, "opcodes", "every opcode with every set of flags", opcodes);
  catalogue.push_back({"signal-all", "the same on a QP with sq_sig_all", signal_all});
  add_for_each_service(catalogue, "sizes", "messages from 1 byte to 64 KiB", sizes);
  add_for_each_service(catalogue, "entries", "gather and scatter lists of up to 16", entry_counts);
  add_for_each_service(catalogue, "paths", "with a GRH, if there is one, and without",
                       global_routes);
  catalogue.push_back({"both-ways", "each end as the requester in turn", both_ways});
  add_zero_length_cases(catalogue, "send", IBV_WR_SEND);
  add_zero_length_cases(catalogue, "write", IBV_WR_RDMA_WRITE);
  add_zero_length_cases(catalogue, "read", IBV_WR_RDMA_READ);
  catalogue.push_back({"no-entries-receive", "a receive with num_sge 0", [](Hosts& hosts) {
                         empty_receives(hosts, {{.gather = {}, .scatter = Lengths{}}});
                       }});
  catalogue.push_back(
      {"empty-entry-receive", "a scatter entry of length 0", [](Hosts& hosts) {
         empty_receives(hosts, {{.scatter = Lengths{0, 24}}, {.scatter = Lengths{12, 0, 12}}});
       }});
}

}  // namespace hcasim::validate
