// Seeded random mixes of valid requests, on QPs that share their CQs.
#include "tools/validate/cases/catalogue.h"

namespace hcasim::validate {
namespace {

class Mix {
 public:
  Mix(Hosts& hosts, unsigned seed)
      : random_{seed}, near_{hosts.client, 127}, far_{hosts.server, 127} {
    const bool is_iwarp = hosts.client.is_iwarp();
    if (hosts.server.limits.max_srq > 0) srq_.emplace(hosts.server, 64, 3);
    for (const ibv_qp_type type : {IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD}) {
      const Shape shape{.type = is_iwarp ? IBV_QPT_RC : type,
                        .depth = longest_list + below(20),
                        .entries = is_iwarp ? 3 : 3 + below(8),
                        .inline_bytes = 1 + below(is_iwarp ? 48 : 300),
                        .signal_all = below(4) == 0};
      Srq* const srq = srq_ && links_.size() % 2 == 1 ? &*srq_ : nullptr;
      links_.emplace_back(hosts, shape, Sharing{&near_, &near_}, Sharing{&far_, &far_, srq});
    }
  }

  void play_round() {
    for (Link& link : links_) {
      for (std::uint32_t room = longest_list; room > 0 && below(4) != 0;) {
        Works works(1 + below(room));
        room -= static_cast<std::uint32_t>(works.size());
        for (Work& work : works) work = draw(link);
        works.back().flags |= IBV_SEND_SIGNALED;
        link.post(works);
      }
    }
    links_.front().drain(1 + below(20));
  }

 private:
  static constexpr std::uint32_t longest_list = 8;

  // The standard's distributions differ between libraries, and a seed must mean the same on all.
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(random_() % limit); }

  Lengths split(std::uint32_t total, std::uint32_t most_entries) {
    Lengths lengths(1 + below(std::min(total, most_entries)), 1);
    total -= static_cast<std::uint32_t>(lengths.size());
    for (std::uint32_t& length : lengths) {
      const std::uint32_t share = &length == &lengths.back() ? total : below(total + 1);
      length += share;
      total -= share;
    }
    return lengths;
  }

  Work draw(const Link& link) {
    const std::vector<ibv_wr_opcode> opcodes = link.opcodes();
    Work work{
        opcodes[below(opcodes.size())], {8}, below(2) == 0 ? unsigned{IBV_SEND_SIGNALED} : 0U};
    if (link.requester->qp()->qp_type == IBV_QPT_RC && below(5) == 0) work.flags |= IBV_SEND_FENCE;
    if (work.takes_receive() && below(3) == 0) work.flags |= IBV_SEND_SOLICITED;
    if (work.is_atomic()) return work;

    std::uint32_t most = link.header_bytes() > 0 ? Endpoint::mtu : 2500;
    if (work.opcode != IBV_WR_RDMA_READ && below(3) == 0) {
      work.flags |= IBV_SEND_INLINE;
      most = link.requester->caps().max_inline_data;
    }
    work.gather = split(1 + below(most), link.most_entries(work.opcode));
    work.scatter = split(link.header_bytes() + work.length() + below(9), 3);
    return work;
  }

  std::mt19937 random_;
  Cq near_;
  Cq far_;
  std::optional<Srq> srq_;
  std::deque<Link> links_;
};

}  // namespace

void add_mix_cases(Catalogue& catalogue) {
  for (const unsigned number : {1, 2, 3}) {
    catalogue.push_back(
        {fmt::format("mix-{}", number), "random requests, which --seed changes", [=](Hosts& hosts) {
           Mix mix{hosts, 3 * hosts.seed + number};
           for (int round = 0; round < 25; ++round) mix.play_round();
         }});
  }
}

}  // namespace hcasim::validate
