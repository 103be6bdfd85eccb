// Each fault, with its asynchronous event, its flush status and what the program hears.
#include "tests/driver_shim/i40iw/rig.h"

namespace hcasim::i40iw::test {
namespace {

struct Faults : Rig {
  // Runs all but the last without fault on a new connection, and expects a's card to refuse that.
  void expect(std::initializer_list<SendRequest> requests, unsigned code, Status status,
              EventType type, QpRole role = QpRole::privileged) {
    CAPTURE(code);
    const Ends ends = connect({.role = role});
    at_a.clear();
    at_b.clear();
    for (const SendRequest& request : requests) {
      const bool is_last = &request == std::prev(requests.end());
      CHECK(ends.a.complete(request).status == (is_last ? status : Status::success));
    }
    CHECK(a.event().value().type == type);
    CHECK(b.event().value().type == EventType::qp_fatal);
    CHECK(raw(at_a.at(0).get<Aeqe::code>()) == code);
    CHECK(at_a.at(0).get<Aeqe::source>() == AeSource::send_queue);
    CHECK(at_a.at(0).get<Aeqe::number>() == raw(ends.a.qp.number()));
    CHECK(at_b.at(0).get<Aeqe::code>() == AeCode::terminate_received);
  }

  void expect_fatal(std::initializer_list<SendRequest> requests, unsigned code) {
    expect(requests, code, Status::general_err, EventType::qp_fatal);
  }
  void expect_denied(std::initializer_list<SendRequest> requests, unsigned code) {
    expect(requests, code, Status::rem_access_err, EventType::qp_access_err);
  }
};

SendRequest bind_over(const Region& region, Key window, Access access = Access::remote_read) {
  return {
      .opcode = Opcode::bind_mw,
      .bind = {window, WindowType::two, region.key, raw(region.address), region.length, access}};
}

TEST_CASE_METHOD(Faults, "a bad local STag raises its event") {
  run([&] {
    const Region data = a.patterned(64);
    const auto send_with = [&](Key key, std::uint32_t length = 8) {
      return SendRequest{.local = {{raw(data.address), length, key}}};
    };
    expect_denied({send_with(Key{0x7777'00})}, 0x102);
    expect_denied({send_with(a.context->alloc_fast_region(1))}, 0x103);
    expect({send_with(a.context->make_region(8, all_rights, a.context->alloc_pd()).key)}, 0x105,
           Status::rem_access_err, EventType::qp_fatal);
    expect_denied({send_with(hca::with_next_tag(data.key))}, 0x106);
    expect_denied({send_with(data.key, 65)}, 0x108);
  });
}

TEST_CASE_METHOD(Faults, "a bad fast registration or invalidation raises its event") {
  run([&] {
    const Region data = a.patterned(8 * KiB);
    const auto over_data = [&](Key key, Access access = all_rights) {
      return registration(a, key, data.address, data.length, access);
    };
    const auto invalidate = [](Key key) {
      return SendRequest{.opcode = Opcode::local_inv, .invalidate = key};
    };
    const Key key = a.context->alloc_fast_region(2);
    const Key window = a.context->alloc_window(WindowType::two).rkey;
    expect({over_data(key)}, 0x11c, Status::rem_access_err, EventType::qp_access_err, QpRole::user);
    expect_fatal({over_data(window)}, 0x10d);
    expect_fatal({over_data(key, Access::remote_write)}, 0x10e);
    expect_fatal({over_data(a.context->alloc_fast_region(1))}, 0x10f);
    expect_fatal({over_data(key), over_data(key)}, 0x10c);
    expect_denied({invalidate(a.context->make_region(8).key)}, 0x112);
    expect_fatal({bind_over({key, {}, data.address, 8}, window), invalidate(key)}, 0x113);
    expect({invalidate(window)}, 0x104, Status::loc_qp_op_err, EventType::qp_fatal);
  });
}

TEST_CASE_METHOD(Faults, "a bad bind raises its event") {
  run([&] {
    const Region data = a.patterned(64);
    const Key bound = a.context->alloc_window(WindowType::two).rkey;
    const Key window = a.context->alloc_window(WindowType::two).rkey;
    const Key fast = a.context->alloc_fast_region(1);
    const auto as = [&](Key key, std::uint64_t length = 64) {
      return Region{key, {}, data.address, length};
    };
    SendRequest from_zero = registration(a, fast, data.address, 64);
    from_zero.fast_reg.zero_based = true;

    expect_fatal({bind_over(data, bound), bind_over(data, bound)}, 0x114);
    expect_fatal({bind_over(data, data.key)}, 0x115);
    expect_fatal({bind_over(as(fast), window)}, 0x11a);
    expect_fatal({from_zero, bind_over(as(fast), window)}, 0x116);
    expect_fatal({bind_over(as(bound), window)}, 0x117);
    expect_fatal({bind_over(a.patterned(8, Access::mw_bind), window, Access::remote_write)}, 0x118);
    expect_fatal({bind_over(as(data.key, 65), window)}, 0x119);
    expect_fatal({bind_over(a.patterned(8, Access::local_write), window)}, 0x11b);
  });
}

TEST_CASE_METHOD(Faults, "a send needs a receive that is there and long enough") {
  const bool posted = GENERATE(false, true);
  run([&] {
    const Ends ends = connect();
    if (posted) ends.b.post_receive(b.patterned(7).whole());
    ends.a.post({.local = {a.patterned(8).whole()}});
    CHECK(b.event().value().type == (posted ? EventType::qp_access_err : EventType::qp_fatal));
    CHECK(raw(at_b.at(0).get<Aeqe::code>()) == (posted ? 0x303 : 0x306));
    if (posted) CHECK(ends.b.next().status == Status::loc_len_err);
  });
}

TEST_CASE_METHOD(Faults, "the port's and the card's events reach the program") {
  run([&] {
    const std::array<hca::Fault, 2> faults{hca::PortDownFault{10us, 100us}, hca::FatalFault{500us}};
    a.card.engine().arm_faults(faults);
    CHECK(a.event().value().type == EventType::port_err);
    CHECK(a.driver().query_port(first_port)->state == PortState::down);
    CHECK(a.event().value().type == EventType::port_active);
    const Region region = a.patterned(8);
    CHECK(a.event().value().type == EventType::device_fatal);
    CHECK(a.driver().alloc_window(a.context->pd(), WindowType::one).error() == Errno::eio);
    CHECK(a.driver().deregister_region(region.key) == Errno::ok);
    CHECK(a.driver().close_context(a.context->info().id) == Errno::ok);
  });
}

}  // namespace
}  // namespace hcasim::i40iw::test
