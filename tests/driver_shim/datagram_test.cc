#include <boost/endian/conversion.hpp>

#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace verbs;

constexpr std::uint32_t datagram_qkey = 0x1234;
constexpr Lid group_lid{0xc001};

constexpr Gid group_numbered(std::uint64_t number) { return {0xff12'0000'0000'0000, number}; }

// A UD QP that always has a receive posted.
struct Listener {
  explicit Listener(Node& its_node)
      : node{its_node},
        end{Bench::make_end(node, {.service = Service::ud, .qkey = datagram_qkey})},
        buffer{node.context->make_region(grh_bytes + 64)} {
    end.post_receive(buffer.whole());
  }

  void send(const Path& path, Qpn qpn) const {
    const Completion sent = end.complete(
        {.local = {buffer.sge(grh_bytes, 64)}, .destination = {path, qpn, datagram_qkey}});
    REQUIRE(sent.status == Status::success);
  }
  void send(const Gid& group) const {
    send({.dlid = group_lid, .grh = GlobalRoute{group}}, multicast_qpn);
  }
  std::optional<Completion> hear() const {
    const auto received = end.cq.wait(WaitMode::poll, sim::now() + std::chrono::microseconds{50});
    if (received) end.post_receive(buffer.whole());
    return received;
  }
  Errno attach(const Gid& group) const {
    return node.driver().attach_multicast(end.qp.number(), group, group_lid);
  }
  Errno detach(const Gid& group) const {
    return node.driver().detach_multicast(end.qp.number(), group, group_lid);
  }

  Node& node;
  End end;
  Region buffer;
};

BENCH_TEST(infiniband, "a datagram's GRH arrives ahead of its payload") {
  Node& target = GENERATE(false, true) ? a : b;
  run([&] {
    const Listener sender{a};
    const Listener receiver{target};
    const GlobalRoute route{
        .dgid = gid_of(target.lid), .flow_label = 0x12345, .hop_limit = 9, .traffic_class = 0x67};
    sender.send({.dlid = target.lid, .grh = route}, receiver.end.qp.number());
    const Completion received = receiver.hear().value();
    CHECK(received.has_grh);
    CHECK(received.length == grh_bytes + 64);
    CHECK(received.source_qpn == sender.end.qp.number());
    const ByteVector grh = target.read(receiver.buffer);
    CHECK(boost::endian::load_big_u32(grh.data()) == 0x6671'2345);
    CHECK(grh[7] == 9);
    CHECK(boost::endian::load_big_u64(&grh[16]) == guid_of(a.lid));
    CHECK(boost::endian::load_big_u64(&grh[32]) == guid_of(target.lid));

    sender.send({.dlid = target.lid}, receiver.end.qp.number());
    CHECK_FALSE(receiver.hear().value().has_grh);
  });
}

BENCH_TEST(infiniband, "a multicast reaches each attached QP once, on either card") {
  run([&] {
    const Gid group = group_numbered(1);
    const Listener sender{a};
    const Listener bystander{b};
    const std::vector members{Listener{a}, Listener{b}, Listener{b}};
    REQUIRE(bystander.attach(group_numbered(2)) == Errno::ok);
    for (const Listener& member : members) REQUIRE(member.attach(group) == Errno::ok);
    REQUIRE(members[1].attach(group) == Errno::ok);
    sender.send(group);
    for (const Listener& member : members) {
      CHECK(member.hear().value().has_grh);
      CHECK_FALSE(member.hear());
    }
    CHECK_FALSE(bystander.hear());

    CHECK(b.context->destroy(members[1].end.qp) == Errno::ebusy);
    REQUIRE(members[1].detach(group) == Errno::ok);
    CHECK(members[1].detach(group) == Errno::einval);
    sender.send(group);
    CHECK_FALSE(members[1].hear());
    CHECK(members[2].hear());
    CHECK(b.context->destroy(members[1].end.qp) == Errno::ok);
  });
}

BENCH_TEST(infiniband, "groups that share a hash survive each other's removal") {
  constexpr std::uint64_t groups = 600;  // of 4096 hashes, so dozens collide
  const auto scattered = [](std::uint64_t n) {
    return group_numbered(n * n * 0x9e37'79b9'7f4a'7c15);
  };
  run([&] {
    const Listener sender{a};
    const Listener member{b};
    for (std::uint64_t n = 0; n < groups; ++n) REQUIRE(member.attach(scattered(n)) == Errno::ok);
    for (std::uint64_t n = 0; n < groups; n += 2) REQUIRE(member.detach(scattered(n)) == Errno::ok);
    for (std::uint64_t n = 0; n < groups; ++n) {
      sender.send(scattered(n));
      REQUIRE(member.hear().has_value() == (n % 2 == 1));
    }
  });
}

BENCH_TEST(infiniband, "only UD QPs join groups, by multicast addresses, up to the limit") {
  run([&] {
    const Gid group = group_numbered(1);
    const Listener last{b};
    const Qpn qpn = last.end.qp.number();
    CHECK(b.driver().attach_multicast(make_end(b).qp.number(), group, group_lid) == Errno::einval);
    CHECK(b.driver().attach_multicast(qpn, gid_of(b.lid), group_lid) == Errno::einval);
    CHECK(b.driver().attach_multicast(qpn, group, Lid{0xbfff}) == Errno::einval);
    CHECK(b.driver().attach_multicast(qpn, group, Lid{0xffff}) == Errno::einval);
    for (std::uint32_t n = 0; n < b.driver().attributes().max_mcast_qp_attach; ++n) {
      REQUIRE(Listener{b}.attach(group) == Errno::ok);
    }
    CHECK(last.attach(group) == Errno::enomem);
    CHECK(b.context->destroy(last.end.qp) == Errno::ok);
  });
}

}  // namespace
}  // namespace hcasim::test
