// What a post returns, and what a queue promises.

#include "tests/driver_shim/checker/faulty_provider.h"
#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using verbs::Errno;

constexpr verbs::QpConfig shallow{.capacity = {.receive_requests = 4}};

void fill_receives(const End& end, const verbs::Sge& sge) {
  while (end.qp.receive_room() != 0) end.post_receive(sge);
}

// A post to node a's queue that wrote nothing, and returned this.
void tell_of_post(CheckedBench& bench, const verbs::Post& post) {
  bench.provider_a.checker->post_began(post.queue);
  bench.provider_a.checker->post_ended(post);
}

bool is_among(const Rules& rules, std::string_view rule) {
  return std::find(rules.begin(), rules.end(), rule) != rules.end();
}

CHECKED_TEST(any_card, "a full queue must refuse with an errno, and point at the request") {
  run([&] {
    const End end = make_end(a, shallow);
    const verbs::ReceiveRequest request{1, {a.patterned(64).whole()}};
    fill_receives(end, request.local[0]);
    CHECK(end.qp.post_receive(request) == Errno::enomem);
    const verbs::Post refused{.queue = verbs::receive_queue(end.qp.number()),
                              .receives = {&request, 1},
                              .result = ENOMEM,
                              .bad_request = 0};
    tell_of_post(*this, refused);
    REQUIRE(report().empty());

    verbs::Post negative = refused;
    negative.result = -1;
    tell_of_post(*this, negative);
    verbs::Post pointless = refused;
    pointless.bad_request.reset();
    tell_of_post(*this, pointless);
  });
  REQUIRE(broken() == Rules{"post-result-wrong"});
  CHECK_THAT(report(), Catch::Contains("not an errno") && Catch::Contains("did not point"));
}

CHECKED_TEST(any_card,
             "a valid send may be refused only before its QP is ready, or for a checksum") {
  run([&] {
    verbs::SendRequest request{.local = {a.patterned(64).whole()}};
    const auto refuse_on = [&](const End& end) {
      tell_of_post(*this, {.queue = verbs::send_queue(end.qp.number()),
                           .sends = {&request, 1},
                           .result = EINVAL,
                           .bad_request = 0,
                           .caller = "main+0x10"});
    };
    refuse_on(make_end(a));
    request.ip_checksum = true;
    refuse_on(connect().a);
    REQUIRE(report().empty());
    request.ip_checksum = false;
    refuse_on(connect().a);
  });
  REQUIRE(broken() == Rules{"post-result-wrong"});
  CHECK(finding("post-result-wrong").caller == "main+0x10");
}

CHECKED_TEST(any_card, "a request with too many entries must not be accepted") {
  run([&] {
    provider_a.on_qp_created = [](verbs::QpInfo& qp) { qp.capacity.receive_sges = 1; };
    const End end = make_end(a, {.capacity = {.receive_sges = 2}});
    const verbs::Region region = a.patterned(64);
    end.post_receive(region.whole());
    REQUIRE(report().empty());
    REQUIRE(end.qp.post_receive({1, {region.sge(0, 8), region.sge(8, 8)}}) == Errno::ok);
  });
  CHECK_THAT(finding("post-result-wrong").message, Catch::Contains("accepted a request with 2"));
}

CHECKED_TEST(any_card, "a queue must take as many requests as it was said to") {
  run([&] {
    const verbs::Sge sge = a.patterned(64).whole();
    const auto overfill = [&] {
      const End end = make_end(a, shallow);
      fill_receives(end, sge);
      CHECK(end.qp.post_receive({1, {sge}}) == Errno::enomem);
    };
    overfill();
    REQUIRE(report().empty());
    provider_a.on_qp_created = [](verbs::QpInfo& qp) { ++qp.capacity.receive_requests; };
    overfill();
  });
  CHECK_THAT(finding("caps-overstated").message, Catch::Contains("refused a valid receive"));
}

CHECKED_TEST(srqs, "an SRQ must not take a request into its spare WQE") {
  run([&] {
    verbs::Srq& srq = a.context->create_srq({.capacity = 3});
    const verbs::ReceiveRequest request{1, {a.patterned(64).whole()}};
    while (srq.room() != 0) REQUIRE(srq.post_receive(request) == Errno::ok);
    CHECK(srq.post_receive(request) == Errno::enomem);
    REQUIRE(report().empty());

    provider_a.on_post = [](verbs::Post& post) { post.result = 0; };
    CHECK(srq.post_receive(request) == Errno::enomem);
  });
  CHECK(is_among(broken(), "wq-overrun"));
}

CHECKED_TEST(any_card, "a refused request must not reach the card") {
  run([&] {
    const Ends ends = connect();
    const verbs::Region local = a.patterned(64);
    const verbs::SendRequest fits{.opcode = hca::Opcode::rdma_write,
                                  .local = {local.whole()},
                                  .remote = b.patterned(64).remote()};
    verbs::SendRequest too_wide = fits;
    too_wide.local.resize(ends.a.qp.capacity().send_sges + 1, local.whole());
    CHECK(ends.a.qp.post_send(too_wide) == Errno::enomem);
    REQUIRE(report().empty());

    provider_a.on_post = [&](verbs::Post& post) {
      post.sends = {&too_wide, 1};
      post.result = ENOMEM;
    };
    ends.a.post(fits);
  });
  CHECK(is_among(broken(), "rejected-wr-side-effect"));
}

CHECKED_TEST(connectx, "a doorbell record may be used again only once its queue is gone") {
  run([&] {
    verbs::Cq& first = a.context->create_cq(4);
    const host::VirtualAddress record = provider_a.cqs.at(first.number()).spec.doorbell_record;
    provider_a.on_cq_created = [&](verbs::CqInfo& cq) { cq.spec.doorbell_record = record; };
    REQUIRE(a.context->destroy(first) == Errno::ok);
    a.context->create_cq(4);
    REQUIRE(report().empty());
    a.context->create_cq(4);
  });
  CHECK(broken() == Rules{"doorbell-record-invalid"});
}

}  // namespace
}  // namespace hcasim::test
