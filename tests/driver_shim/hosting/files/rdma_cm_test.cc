#include "driver_shim/hosting/ucma/transport.h"
#include "sim/random.h"
#include "tests/driver_shim/hosting/files/machine.h"
#include "tests/support/printing.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using hosting::ucma::EventType;
using verbs::Errno;

constexpr std::uint16_t service_port = 7471;
constexpr std::uint64_t response = Program::reply_at;

sockaddr_in6 at(std::uint32_t ip, std::uint16_t port = service_port) {
  return hosting::ucma::store_address({cm::Ip::v4(ip), port});
}

template <typename Command>
Errno ask(Program& program, std::uint32_t code, const Command& command, std::uint16_t room = 512) {
  return program.write(rdma_ucm_cmd_hdr{code, sizeof command, room}, command);
}

// An ID, and the program that holds it.
struct Socket {
  Socket(Program& owner, std::uint32_t number) : program{owner}, id{number} {}
  explicit Socket(Program& owner, rdma_ucm_port_space space = RDMA_PS_TCP) : program{owner} {
    REQUIRE(ask(owner, RDMA_USER_CM_CMD_CREATE_ID,
                rdma_ucm_create_id{1, response, static_cast<std::uint16_t>(space)}) == Errno::ok);
    id = owner.reply<std::uint32_t>();
  }

  // All that is due within 10 ms has come by then.
  rdma_ucm_event_resp expect(EventType type) const {
    sim::sleep_for(10ms);
    CHECK(program.readable);
    REQUIRE(ask(program, RDMA_USER_CM_CMD_GET_EVENT, response) == Errno::ok);
    REQUIRE(program.reply<rdma_ucm_event_resp>().event == raw(type));
    return program.reply<rdma_ucm_event_resp>();
  }

  Errno bind(const sockaddr_in6& address) const {
    return ask(program, RDMA_USER_CM_CMD_BIND_IP, rdma_ucm_bind_ip{0, address, id});
  }
  Errno resolve(const sockaddr_in6& address) const {
    return ask(program, RDMA_USER_CM_CMD_RESOLVE_IP, rdma_ucm_resolve_ip{{}, address, id});
  }
  Errno connect(const rdma_ucm_conn_param& offer) const {
    return ask(program, RDMA_USER_CM_CMD_CONNECT, rdma_ucm_connect{offer, id});
  }
  Errno accept(const rdma_ucm_conn_param& offer) const {
    return ask(program, RDMA_USER_CM_CMD_ACCEPT, rdma_ucm_accept{2, offer, id});
  }
  Errno destroy() const {
    return ask(program, RDMA_USER_CM_CMD_DESTROY_ID, rdma_ucm_destroy_id{response, id});
  }

  void listen(std::uint32_t ip = INADDR_ANY, std::uint32_t backlog = 0) const {
    REQUIRE(bind(at(ip)) == Errno::ok);
    REQUIRE(ask(program, RDMA_USER_CM_CMD_LISTEN, rdma_ucm_listen{id, backlog}) == Errno::ok);
  }

  void find_route(std::uint32_t ip = Machine::second_address) const {
    REQUIRE(resolve(at(ip)) == Errno::ok);
    expect(EventType::address_resolved);
    REQUIRE(ask(program, RDMA_USER_CM_CMD_RESOLVE_ROUTE, rdma_ucm_resolve_route{id}) == Errno::ok);
    expect(EventType::route_resolved);
  }

  void dial(const rdma_ucm_conn_param& offer = {.valid = 1},
            std::uint32_t ip = Machine::second_address) const {
    find_route(ip);
    REQUIRE(connect(offer) == Errno::ok);
  }

  Socket next_request() const { return {program, expect(EventType::connect_request).id}; }

  ib_uverbs_qp_attr qp_attributes(verbs::QpState state) const {
    REQUIRE(ask(program, RDMA_USER_CM_CMD_INIT_QP_ATTR,
                rdma_ucm_init_qp_attr{response, id, raw(state)}) == Errno::ok);
    return program.reply<ib_uverbs_qp_attr>();
  }

  Program& program;
  std::uint32_t id = 0;
};

TEST_CASE_METHOD(Machine, "rdma_cm connects two programs, and disconnects when one dies") {
  const std::uint32_t address = GENERATE(first_address, second_address);
  run([&] {
    const Socket listener{open("rdma_cm")};
    listener.listen();
    CHECK(listener.program.listens);
    const Socket client{open("rdma_cm")};
    client.dial({.qp_num = 70,
                 .private_data = {42},
                 .private_data_len = 1,
                 .responder_resources = 3,
                 .initiator_depth = 5,
                 .valid = 1},
                address);
    const rdma_ucm_event_resp request = listener.expect(EventType::connect_request);
    CHECK(request.param.conn.private_data_len == 56);
    CHECK(request.param.conn.private_data[0] == 42);
    CHECK(request.param.conn.responder_resources == 5);
    CHECK(request.param.conn.initiator_depth == 3);

    const Socket server{listener.program, request.id};
    const ib_uverbs_qp_attr server_receives = server.qp_attributes(verbs::QpState::rtr);
    CHECK(server_receives.dest_qp_num == 70);
    CHECK(server_receives.ah_attr.dlid == raw(a.lid));
    REQUIRE(server.accept({.qp_num = 80,
                           .private_data = {43},
                           .private_data_len = 1,
                           .responder_resources = 4,
                           .valid = 1}) == Errno::ok);
    CHECK(client.expect(EventType::connect_response).param.conn.private_data[0] == 43);
    CHECK(client.qp_attributes(verbs::QpState::rtr).dest_qp_num == 80);
    CHECK(client.qp_attributes(verbs::QpState::rts).sq_psn == server_receives.rq_psn);
    CHECK(client.qp_attributes(verbs::QpState::rts).max_rd_atomic == 4);
    REQUIRE(client.accept({}) == Errno::ok);
    CHECK(server.expect(EventType::established).uid == 2);

    client.program.file->release();
    server.expect(EventType::disconnected);
    CHECK_FALSE(server.program.readable);
    sim::sleep_for(3s);
    server.expect(EventType::timewait_exit);
  });
}

TEST_CASE_METHOD(Machine, "a rejected program is told why") {
  constexpr std::uint32_t nobody_listens = 8;
  constexpr std::uint32_t by_consumer = 28;
  run([&] {
    const Socket listener{open("rdma_cm")};
    const auto dial = [&](std::uint32_t ip = second_address) {
      const Socket client{open("rdma_cm")};
      client.dial({.valid = 1}, ip);
      return client;
    };
    CHECK(dial().expect(EventType::rejected).status == nobody_listens);
    listener.listen(second_address);
    CHECK(dial(first_address).expect(EventType::rejected).status == nobody_listens);

    const Socket refused = dial();
    REQUIRE(ask(listener.program, RDMA_USER_CM_CMD_REJECT,
                rdma_ucm_reject{listener.next_request().id, 1, 0, {}, {44}}) == Errno::ok);
    const rdma_ucm_event_resp rejection = refused.expect(EventType::rejected);
    CHECK(rejection.status == by_consumer);
    CHECK(rejection.param.conn.private_data[0] == 44);
    CHECK_FALSE(listener.program.readable);

    const Socket unread = dial();
    sim::sleep_for(1ms);
    REQUIRE(listener.destroy() == Errno::ok);
    CHECK(listener.program.reply<rdma_ucm_destroy_id_resp>().events_reported == 1);
    CHECK_FALSE(listener.program.readable);
    CHECK(unread.expect(EventType::rejected).status == by_consumer);
  });
}

TEST_CASE_METHOD(Machine, "a route waits a while for a server to listen again") {
  const bool comes_back = GENERATE(true, false);
  run([&] {
    const Socket former{open("rdma_cm")};
    former.listen();
    REQUIRE(former.destroy() == Errno::ok);
    const Socket client{open("rdma_cm")};
    REQUIRE(client.resolve(at(second_address)) == Errno::ok);
    client.expect(EventType::address_resolved);
    REQUIRE(ask(client.program, RDMA_USER_CM_CMD_RESOLVE_ROUTE,
                rdma_ucm_resolve_route{client.id}) == Errno::ok);
    sim::sleep_for(100ms);
    CHECK_FALSE(client.program.readable);
    if (comes_back) {
      Socket{open("rdma_cm")}.listen();
    } else {
      sim::sleep_for(300ms);
    }
    client.expect(EventType::route_resolved);
  });
}

TEST_CASE_METHOD(Machine, "an IPv6 listener hears IPv4 too, unless it asks not to") {
  const std::int32_t own_family_only = GENERATE(0, 1);
  run([&] {
    const Socket listener{open("rdma_cm")};
    std::ranges::copy(hosting::bytes_of(own_family_only), listener.program.memory->page.begin());
    REQUIRE(ask(listener.program, RDMA_USER_CM_CMD_SET_OPTION,
                rdma_ucm_set_option{response, listener.id, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY,
                                    4}) == Errno::ok);
    REQUIRE(listener.bind({.sin6_family = AF_INET6, .sin6_port = htons(service_port)}) ==
            Errno::ok);
    REQUIRE(ask(listener.program, RDMA_USER_CM_CMD_LISTEN, rdma_ucm_listen{listener.id}) ==
            Errno::ok);
    Socket{open("rdma_cm")}.dial();
    sim::sleep_for(1ms);
    CHECK(listener.program.readable == (own_family_only == 0));
  });
}

TEST_CASE_METHOD(Machine, "a request beyond the backlog is taken when it is repeated") {
  run([&] {
    const Socket listener{open("rdma_cm")};
    listener.listen(INADDR_ANY, 1);
    Socket{open("rdma_cm")}.dial();
    Socket{open("rdma_cm")}.dial();
    listener.next_request();
    CHECK_FALSE(listener.program.readable);
    sim::sleep_for(5s);
    listener.next_request();
  });
}

TEST_CASE_METHOD(Machine, "a UD program looks up the QP behind a port") {
  run([&] {
    const Socket early{open("rdma_cm"), RDMA_PS_UDP};
    Socket{open("rdma_cm"), RDMA_PS_TCP}.listen();
    early.dial();
    CHECK(early.expect(EventType::unreachable).status == 1);

    const Socket listener{open("rdma_cm"), RDMA_PS_UDP};
    listener.listen();
    const Socket client{open("rdma_cm"), RDMA_PS_UDP};
    client.dial({.private_data = {45}, .private_data_len = 180, .valid = 1});
    const rdma_ucm_event_resp request = listener.expect(EventType::connect_request);
    CHECK(request.param.ud.private_data[0] == 45);
    REQUIRE(Socket{listener.program, request.id}.accept({.qp_num = 90, .valid = 1}) == Errno::ok);
    const rdma_ucm_ud_param found = client.expect(EventType::established).param.ud;
    CHECK(found.qp_num == 90);
    CHECK(found.qkey == 0x01234567);
    CHECK(found.ah_attr.dlid == raw(b.lid));
    CHECK_FALSE(listener.program.readable);
  });
}

TEST_CASE_METHOD(Machine, "members of a group on both cards get the same GID and LID") {
  run([&] {
    const auto join = [&](std::uint32_t own, std::uint32_t group) {
      const Socket member{open("rdma_cm"), RDMA_PS_UDP};
      REQUIRE(member.bind(at(own, 0)) == Errno::ok);
      REQUIRE(ask(member.program, RDMA_USER_CM_CMD_JOIN_IP_MCAST,
                  rdma_ucm_join_ip_mcast{response, 9, at(group), member.id}) == Errno::ok);
      const rdma_ucm_event_resp joined = member.expect(EventType::multicast_join);
      CHECK(joined.uid == 9);
      const rdma_ucm_destroy_id leave{response, joined.id};
      REQUIRE(ask(member.program, RDMA_USER_CM_CMD_LEAVE_MCAST, leave) == Errno::ok);
      CHECK(member.program.reply<rdma_ucm_destroy_id_resp>().events_reported == 1);
      CHECK(ask(member.program, RDMA_USER_CM_CMD_LEAVE_MCAST, leave) == Errno::enoent);
      return joined.param.ud.ah_attr;
    };
    const ib_uverbs_ah_attr path = join(first_address, 0xe601'0203);
    CHECK(ByteVector(path.grh.dgid, std::end(path.grh.dgid)) ==
          ByteVector{0xff, 0x12, 0x40, 0x01, 0xff, 0xff, 0, 0, 0, 0, 0, 0, 6, 1, 2, 3});
    CHECK(join(second_address, 0xe601'0203).dlid == path.dlid);
    CHECK(join(second_address, 0xe601'0204).dlid != path.dlid);
  });
}

TEST_CASE_METHOD(Machine, "an ID takes its unread events to another file") {
  run([&] {
    const Socket before{open("rdma_cm")};
    const Socket after{open("rdma_cm"), before.id};
    REQUIRE(before.resolve(at(second_address)) == Errno::ok);
    sim::sleep_for(10ms);
    CHECK(after.destroy() == Errno::einval);
    after.program.named = hosting::OpenFile{.device = open("uverbs0").file};
    CHECK(ask(after.program, RDMA_USER_CM_CMD_MIGRATE_ID,
              rdma_ucm_migrate_id{response, before.id}) == Errno::einval);
    after.program.named->device = before.program.file;
    REQUIRE(ask(after.program, RDMA_USER_CM_CMD_MIGRATE_ID,
                rdma_ucm_migrate_id{response, before.id}) == Errno::ok);
    CHECK_FALSE(before.program.readable);
    before.program.file->release();
    after.expect(EventType::address_resolved);
  });
}

TEST_CASE_METHOD(Machine, "an address is a card's, and has one owner") {
  run([&] {
    Program& program = open("rdma_cm");
    const Socket owner{program};
    CHECK(owner.bind(at(second_address + 1)) == Errno::eaddrnotavail);
    REQUIRE(owner.bind(at(first_address)) == Errno::ok);
    CHECK(owner.bind(at(first_address, 1)) == Errno::einval);
    CHECK(Socket{program}.bind(at(first_address)) == Errno::eaddrinuse);
    CHECK(Socket{program}.bind(at(INADDR_ANY)) == Errno::eaddrnotavail);
    CHECK(Socket{program}.bind(at(second_address)) == Errno::ok);
    REQUIRE(owner.resolve(at(second_address + 1)) == Errno::ok);
    CHECK(static_cast<int>(owner.expect(EventType::address_error).status) == -EHOSTUNREACH);
    REQUIRE(owner.destroy() == Errno::ok);
    CHECK(Socket{program}.bind(at(first_address)) == Errno::ok);
  });
}

TEST_CASE_METHOD(Machine, "a malformed or untimely rdma_cm command is refused") {
  run([&] {
    Program& program = open("rdma_cm");
    const rdma_ucm_create_id create{1, response, RDMA_PS_TCP};
    CHECK(program.write(std::uint32_t{0}) == Errno::einval);
    CHECK(ask(program, 99, create) == Errno::einval);
    CHECK(ask(program, RDMA_USER_CM_CMD_GET_OPTION, create) == Errno::enosys);
    CHECK(program.write(rdma_ucm_cmd_hdr{RDMA_USER_CM_CMD_CREATE_ID, 100, 4}, create) ==
          Errno::einval);
    CHECK(ask(program, RDMA_USER_CM_CMD_CREATE_ID, response) == Errno::einval);
    CHECK(ask(program, RDMA_USER_CM_CMD_CREATE_ID, create, 0) == Errno::enospc);
    CHECK(ask(program, RDMA_USER_CM_CMD_CREATE_ID, rdma_ucm_create_id{1, 8, RDMA_PS_TCP}) ==
          Errno::efault);
    CHECK(ask(program, RDMA_USER_CM_CMD_CREATE_ID, rdma_ucm_create_id{1, response, 7}) ==
          Errno::einval);
    CHECK(ask(program, RDMA_USER_CM_CMD_GET_EVENT, response) == Errno::eagain);
    CHECK(Socket{program, 1000}.destroy() == Errno::enoent);

    const Socket socket{program};
    const auto set_timeout = [&](std::uint64_t value_at, std::uint32_t bytes) {
      return ask(program, RDMA_USER_CM_CMD_SET_OPTION,
                 rdma_ucm_set_option{value_at, socket.id, RDMA_OPTION_ID,
                                     RDMA_OPTION_ID_ACK_TIMEOUT, bytes});
    };
    CHECK(set_timeout(8, 1) == Errno::efault);
    CHECK(set_timeout(response, 4) == Errno::einval);
    CHECK(socket.connect({.valid = 1}) == Errno::einval);
    socket.find_route();
    CHECK(socket.accept({.valid = 1}) == Errno::einval);
    CHECK(socket.connect({.private_data_len = 57, .valid = 1}) == Errno::einval);
    CHECK(socket.connect({.private_data_len = 56, .valid = 1}) == Errno::ok);
  });
}

// Every word is one of a few that mean something: an ID, the reply's address, a socket address.
TEST_CASE_METHOD(Machine, "random rdma_cm commands leave the connection manager working") {
  run([&] {
    sim::Random random{1, 0};
    int accepted = 0;
    for (int round = 0; round < 200; ++round) {
      Program& program = open("rdma_cm");
      const rdma_ucm_port_space space = round % 2 == 0 ? RDMA_PS_TCP : RDMA_PS_UDP;
      const Socket listener{program, space};
      listener.listen();
      Socket{program, space}.dial();
      for (int i = 0; i < 100; ++i) {
        std::array<std::uint32_t, 76> words{};
        const std::uint64_t id = listener.id + random.below(4);
        for (std::uint32_t& word : words) {
          const std::array<std::uint64_t, 8> choices{
              0, id, id, id, AF_INET, htonl(second_address), 0x0101'0101, random.next()};
          word = static_cast<std::uint32_t>(choices.at(random.below(choices.size())));
        }
        if (random.below(2) == 0)
          std::ranges::copy(std::array<std::uint32_t, 2>{response, 0}, words.begin());
        if (ask(program, static_cast<std::uint32_t>(random.below(24)), words) == Errno::ok)
          ++accepted;
        sim::sleep_for(50us);
      }
      program.file->release();
    }
    CHECK(accepted > 500);
    const Socket listener{open("rdma_cm")};
    listener.listen();
    Socket{open("rdma_cm")}.dial();
    listener.next_request();
  });
}

}  // namespace
}  // namespace hcasim::test
