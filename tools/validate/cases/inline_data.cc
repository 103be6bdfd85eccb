// Inline data, at every length and so at every boundary.
#include "tools/validate/cases/catalogue.h"

namespace hcasim::validate {
namespace {

constexpr std::uint32_t iwarp_inline_bytes = 48;

Shape inline_shape(const Hosts& hosts, ibv_qp_type type, std::uint32_t bytes) {
  return {.type = type, .inline_bytes = hosts.client.is_iwarp() ? iwarp_inline_bytes : bytes};
}

std::vector<ibv_wr_opcode> inline_opcodes(const Link& link) {
  std::vector<ibv_wr_opcode> opcodes = link.opcodes();
  std::erase_if(opcodes, [](ibv_wr_opcode opcode) {
    return !Work{opcode}.is_send() && !Work{opcode}.is_write();
  });
  return opcodes;
}

void inline_lengths(Hosts& hosts, ibv_qp_type type) {
  Link link{hosts, inline_shape(hosts, type, 150)};
  const std::uint32_t most = link.requester->caps().max_inline_data;
  for (const ibv_wr_opcode opcode : inline_opcodes(link)) {
    // An immediate moves nothing in the descriptor, so fewer lengths do for it.
    const std::uint32_t step = Work{opcode}.has_immediate() ? 13 : 1;
    for (std::uint32_t length = 1; length <= most; length += step) {
      link.post({{opcode, {length}, signalled_inline}});
      if (length % 8 == 0 || step > 1) link.drain();
    }
    link.drain();
  }
}

void inline_entries(Hosts& hosts, ibv_qp_type type) {
  Link link{hosts, inline_shape(hosts, type, 150)};
  const std::uint32_t most = link.requester->caps().max_inline_data;
  for (const ibv_wr_opcode opcode : inline_opcodes(link)) {
    if (Work{opcode}.has_immediate()) continue;
    for (const std::uint32_t first : {1, 8, 12, 15, 16, 17, 27, 28, 29, 43, 44, 45, 60, 88, 104}) {
      if (first + 2 > most) continue;
      link.post({{opcode, {first, 1}, signalled_inline}});
      link.post({{opcode, {first, most - first}, signalled_inline},
                 {opcode, {1, first, most - first - 1}, signalled_inline}});
      link.drain();
    }
  }
}

void inline_empty(Hosts& hosts) {
  Link link{hosts, inline_shape(hosts, IBV_QPT_RC, 64)};
  for (const ibv_wr_opcode opcode : inline_opcodes(link)) {
    for (const Lengths& gather : {Lengths{20, 0, 20}, {0, 20}, {44, 0}, Lengths{0}, Lengths{}}) {
      link.run({opcode, gather, signalled_inline});
    }
  }
}

// A card may be pushed a lone request, and must fetch a list.
void inline_order(Hosts& hosts) {
  Link link{hosts, inline_shape(hosts, IBV_QPT_RC, 400)};
  const std::uint32_t most = link.requester->caps().max_inline_data;
  for (const std::uint32_t length : {8U, 40U, 48U, 100U, 170U, 230U, most}) {
    if (length > most) continue;
    link.run({IBV_WR_SEND, {length}, signalled_inline});
    link.post({{IBV_WR_RDMA_WRITE, {length / 2, length / 2}, signalled_inline}, plain_write});
    link.drain();
  }
}

}  // namespace

void add_inline_cases(Catalogue& catalogue) {
  add_for_each_service(catalogue, "inline", "every length of inline data", inline_lengths);
  add_for_each_service(catalogue, "inline-entries", "inline data from several entries",
                       inline_entries);
  catalogue.push_back({"inline-empty", "inline data with empty entries, or none", inline_empty});
  catalogue.push_back({"order-inline", "the order of stores for inline data and BlueFlame",
                       inline_order, needs::nothing, protocol::store_order});
}

}  // namespace hcasim::validate
