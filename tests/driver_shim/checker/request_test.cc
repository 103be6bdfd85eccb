// A provider writes one thing, and the checker is told that another was asked for.

#include <functional>

#include "tests/driver_shim/checker/faulty_provider.h"
#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using hca::Opcode;
using verbs::SendRequest;

// The sends of node a then seem to have been written for `asked`, which must outlive them.
void claim_request(FaultyProvider& provider, const SendRequest& asked) {
  provider.on_post = [&asked](verbs::Post& post) { post.sends = {&asked, 1}; };
}

SendRequest write_between(const verbs::Region& from, const verbs::Region& to) {
  return {.id = 7, .opcode = Opcode::rdma_write, .local = {from.sge(0, 16)}, .remote = to.remote()};
}

CHECKED_TEST(any_card, "a WQE that differs from its request is named, with the field marked") {
  struct Row {
    std::string rule;
    std::string words;
    std::function<void(SendRequest&)> ask;
  };
  const std::vector<Row> rows{
      {"wr-field-mismatch", "remote address", [](SendRequest& r) { r.remote.address += 8; }},
      {"wr-field-mismatch", "rkey", [](SendRequest& r) { r.remote.rkey = hca::Key{1}; }},
      {"wr-field-mismatch", "opcode", [](SendRequest& r) { r.opcode = Opcode::send; }},
      {"wr-field-mismatch", "data length", [](SendRequest& r) { r.local[0].length = 17; }},
      {"wr-field-mismatch", "data entries", [](SendRequest& r) { r.local.clear(); }},
      {"wr-flags-mismatch", "signalling", [](SendRequest& r) { r.signaled = false; }},
      {"wr-flags-mismatch", "fence", [](SendRequest& r) { r.fence = true; }}};
  run([&] {
    const Ends ends = connect();
    const SendRequest written = write_between(a.patterned(64), b.patterned(64));
    ends.a.complete(written);
    REQUIRE(report().empty());

    for (const Row& row : rows) {
      SendRequest asked = written;
      row.ask(asked);
      claim_request(provider_a, asked);
      const std::size_t before = checker.findings().size();
      ends.a.post(written);
      INFO(row.words << "\n" << report());
      REQUIRE(checker.findings().size() == before + 1);
      const checker::Finding& found = checker.findings().back();
      CHECK(sim::name_of(found.rule) == row.rule);
      CHECK_THAT(found.message, Catch::Contains(row.words));
      CHECK(found.qp == raw(ends.a.qp.number()));
      CHECK(found.wqe.has_value());
      CHECK(found.cycle > 0);
      CHECK_FALSE(found.expected.empty());
      CHECK_FALSE(marked_in(found).empty());
    }
  });
}

CHECKED_TEST(any_card, "an empty entry may be left out of a WQE") {
  run([&] {
    const Ends ends = connect();
    const verbs::Region local = a.patterned(64);
    const SendRequest written = write_between(local, b.patterned(64));
    SendRequest asked = written;
    asked.local.push_back(local.sge(32, 0));
    claim_request(provider_a, asked);
    ends.a.complete(written);
  });
  CHECK(report().empty());
}

CHECKED_TEST(any_card, "the same fault is counted, on whichever queue") {
  run([&] {
    const SendRequest written = write_between(a.patterned(64), b.patterned(64));
    SendRequest asked = written;
    claim_request(provider_a, asked);
    for (int round = 0; round < 3; ++round) {
      asked.remote.address += 0x1a;
      connect().a.complete(written);
    }
  });
  REQUIRE(checker.findings().size() == 1);
  CHECK(checker.findings().front().count == 3);
  CHECK_THAT(report(), Catch::Contains("(on a, QP 0x") && Catch::Contains(", slot "));
}

CHECKED_TEST(any_card, "inline data must be the request's entries, joined in order") {
  run([&] {
    const Ends ends = connect({.capacity = {.inline_bytes = 32}});
    const verbs::Region local = a.patterned(64);
    SendRequest written = write_between(local, b.patterned(64));
    written.inline_data = true;
    SendRequest asked = written;
    claim_request(provider_a, asked);

    asked.local = {local.sge(0, 5), local.sge(5, 11)};
    ends.a.complete(written);
    REQUIRE(report().empty());

    asked.local = {local.sge(5, 11), local.sge(0, 5)};
    ends.a.complete(written);
    asked.local = {local.sge(0, 16), local.sge(16, 4)};
    ends.a.complete(written);
  });
  CHECK(broken() == Rules{"wr-payload-mismatch"});
  CHECK(checker.findings().size() == 2);
}

CHECKED_TEST(any_card,
             "an entry outside its region is the provider's fault unless it was asked for") {
  run([&] {
    const Ends ends = connect();
    const verbs::Region region = a.patterned(64);
    const verbs::ReceiveRequest good{1, {region.whole()}};
    const verbs::Sge beyond = region.sge(1, 64);
    ends.a.post_receive(beyond, 1);
    REQUIRE(report().empty());

    provider_a.on_post = [&](verbs::Post& post) { post.receives = {&good, 1}; };
    ends.a.post_receive(beyond, 1);
  });
  CHECK(broken() == Rules{"sge-outside-region"});
  CHECK(marked_in(finding("sge-outside-region")).size() == 1);
}

CHECKED_TEST(windows, "a bind that must fail is the provider's fault unless it was asked for") {
  run([&] {
    const verbs::Region region = a.patterned(64);
    const verbs::Window window = a.context->alloc_window(hca::WindowType::one);
    const SendRequest good{.opcode = Opcode::bind_mw,
                           .bind = {hca::with_next_tag(window.rkey), hca::WindowType::one,
                                    region.key, raw(region.address), 64, hca::Access::remote_read}};
    SendRequest too_long = good;
    too_long.bind.length = 65;
    CHECK(connect().a.complete(too_long).status != hca::Status::success);
    REQUIRE(report().empty());

    const Ends ends = connect();
    claim_request(provider_a, good);
    ends.a.post(too_long);
  });
  CHECK(broken() == Rules{"mw-bind-invalid"});
}

CHECKED_TEST(memory_extensions,
             "a bad invalidation is the provider's fault unless it was asked for") {
  run([&] {
    const SendRequest good{.opcode = Opcode::local_inv,
                           .invalidate = a.context->alloc_fast_region(1)};
    const SendRequest unknown{.opcode = Opcode::local_inv, .invalidate = hca::Key{0x77'7700}};
    CHECK(connect().a.complete(unknown).status != hca::Status::success);
    REQUIRE(report().empty());

    const Ends ends = connect();
    claim_request(provider_a, good);
    ends.a.post(unknown);
  });
  CHECK(broken() == Rules{"key-invalidate-invalid"});
}

}  // namespace
}  // namespace hcasim::test
