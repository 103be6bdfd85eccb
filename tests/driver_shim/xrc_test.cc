#include <catch2/catch.hpp>

#include "tests/support/bench.h"
#include "tests/support/printing.h"

namespace hcasim::test {
namespace {

using namespace verbs;

// A program on node b with an SRQ in an XRC domain.
struct XrcProgram {
  XrcProgram(Context& its_context, Xrcd domain)
      : context{its_context},
        cq{context.create_cq(16)},
        srq{context.create_srq({.xrc = SrqSpec::Xrc{domain, cq.number()}})},
        memory{context.make_region(64, all_rights)} {
    require(srq.post_receive({7, {memory.whole()}}), "post a receive");
  }

  Context& context;
  Cq& cq;
  Srq& srq;
  Region memory;
};

// A sending QP on node a, connected to a receiving one that node b's first context has made.
struct XrcLink {
  explicit XrcLink(Bench& bench)
      : driver{bench.b.driver()},
        maker{bench.b.context->info().id},
        domain{require(driver.alloc_xrcd(maker), "allocate an XRC domain")},
        receiver{require(driver.create_xrc_receive_qp(maker, domain), "create a QP")},
        sender{Bench::make_end(bench.a, {.service = Service::xrc})},
        source{bench.a.patterned(64)} {
    require(driver.modify_qp(receiver, initial(Service::xrc, hca::remote_rights)), "initialise");
    require(driver.modify_qp(receiver,
                             ready_to_receive(Service::xrc, {}, {bench.a.lid, sender.qp.number()})),
            "connect");
    require(sender.qp.connect({.timeout = 4}, {bench.b.lid, receiver}), "connect");
  }

  Context& join(Node& node) const {
    Context& context = node.device->open_context();
    require(driver.open_xrcd(context.info().id, domain), "open an XRC domain");
    return context;
  }
  Status send(const Srq& to) const {
    return sender.complete({.local = {source.whole()}, .remote_srq = to.number()}).status;
  }

  Driver& driver;
  ContextId maker;
  Xrcd domain;
  Qpn receiver;
  End sender;
  Region source;
};

TEST_CASE_METHOD(Bench, "one XRC connection reaches the SRQs of several programs") {
  run([&] {
    const XrcLink link{*this};
    for (const XrcProgram& program :
         {XrcProgram{*b.context, link.domain}, XrcProgram{link.join(b), link.domain}}) {
      REQUIRE(link.send(program.srq) == Status::success);
      const Completion received = program.cq.wait().value();
      CHECK(received.id == 7);
      CHECK(received.qpn == link.receiver);
      CHECK(b.read(program.memory) == a.read(link.source));
    }
  });
}

TEST_CASE_METHOD(Bench, "an XRC request is checked against the PD of the SRQ that it names") {
  run([&] {
    const XrcLink link{*this};
    const XrcProgram first{*b.context, link.domain};
    const XrcProgram second{link.join(b), link.domain};
    SendRequest write{.opcode = Opcode::rdma_write,
                      .local = {link.source.whole()},
                      .remote = second.memory.remote(),
                      .remote_srq = second.srq.number()};
    CHECK(link.sender.complete(write).status == Status::success);
    write.remote_srq = first.srq.number();
    CHECK(link.sender.complete(write).status == Status::rem_access_err);
  });
}

TEST_CASE_METHOD(Bench, "XRC reaches no SRQ outside its domain, and all holders hear of it") {
  const bool plain = GENERATE(false, true);
  run([&] {
    const XrcLink link{*this};
    Context& other = link.join(b);
    REQUIRE(link.driver.open_xrc_receive_qp(other.info().id, link.domain, link.receiver) ==
            Errno::ok);
    const XrcProgram outsider{*b.context, *link.driver.alloc_xrcd(link.maker)};
    CHECK(link.send(plain ? b.context->create_srq() : outsider.srq) == Status::rem_inv_req_err);
    CHECK(b.event().value().qpn == link.receiver);
    CHECK(other.take_async_event().value().qpn == link.receiver);
  });
}

TEST_CASE_METHOD(Bench, "a shared XRC QP outlives its maker, and goes with its last holder") {
  run([&] {
    const XrcLink link{*this};
    const XrcProgram heir{link.join(b), link.domain};
    const ContextId id = heir.context.info().id;
    Driver& driver = link.driver;
    CHECK(driver.open_xrc_receive_qp(id, *driver.alloc_xrcd(id), link.receiver) == Errno::einval);
    CHECK(driver.close_xrc_receive_qp(id, link.receiver) == Errno::einval);
    REQUIRE(driver.open_xrc_receive_qp(id, link.domain, link.receiver) == Errno::ok);
    CHECK(driver.close_xrcd(link.maker, link.domain) == Errno::ebusy);
    REQUIRE(driver.close_context(link.maker) == Errno::ok);
    CHECK(link.send(heir.srq) == Status::success);

    REQUIRE(driver.close_xrc_receive_qp(id, link.receiver) == Errno::ok);
    CHECK(link.send(heir.srq) == Status::retry_exc_err);
    CHECK(driver.close_xrcd(id, link.domain) == Errno::ebusy);
    REQUIRE(heir.context.destroy(heir.srq) == Errno::ok);
    CHECK_FALSE(heir.cq.has_completion());
    CHECK(driver.close_xrcd(id, link.domain) == Errno::ok);
    CHECK(driver.open_xrcd(id, link.domain) == Errno::einval);
  });
}

}  // namespace
}  // namespace hcasim::test
