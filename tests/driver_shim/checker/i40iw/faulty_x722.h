#pragma once

#include <catch2/catch.hpp>

#include "driver_shim/i40iw/geometry.h"
#include "tests/driver_shim/checker/faulty_provider.h"

namespace hcasim::i40iw::faulty {

using namespace hcasim::test;
using namespace std::chrono_literals;
using hca::Opcode;
using verbs::SendRequest;

// A connected pair of checked X722s. The faults go into the first.
struct FaultyX722 : CheckedBench {
  FaultyX722() : CheckedBench{presets::x722()} {}

  void with_pair(const std::function<void(const End&)>& body) {
    run([&] {
      ends.emplace(connect({.capacity = {.send_requests = 8,
                                         .receive_requests = 7,
                                         .send_sges = 3,
                                         .receive_sges = 3,
                                         .inline_bytes = 48}}));
      here = a.patterned(4 * KiB);
      there = b.patterned(4 * KiB);
      body(ends->a);
    });
  }

  SendRequest write(std::uint32_t fragments = 1) const {
    const verbs::Sge sge{raw(here.address), 10, here.key};
    return {.opcode = Opcode::rdma_write,
            .local = verbs::SgeList(fragments, sge),
            .remote = {raw(there.address), there.key}};
  }

  const verbs::QpSpec& qp_spec() const { return provider_a.qps.begin()->second.spec; }
  host::VirtualAddress quantum(std::uint64_t index) const {
    return qp_spec().buffer + index * quantum_bytes;
  }
  host::VirtualAddress receive_slot(std::uint64_t index) const {
    return qp_spec().buffer + receive_ring_offset(qp_spec()) + index * receive_wqe_bytes;
  }
  const verbs::CqSpec& cq_spec() const { return provider_a.cqs.begin()->second.spec; }
  host::VirtualAddress cq_entry(std::uint64_t index) const {
    return cq_spec().buffer + index * Cqe::size;
  }
  host::VirtualAddress cq_shadow() const { return cq_spec().buffer + shadow_offset(cq_spec()); }

  template <typename F>
  void set(host::VirtualAddress address, typename F::Type value) {
    auto structure = F::Owner::from(a.read(address, F::Owner::size));
    structure.template set<F>(value);
    a.context->memory().write(address, structure.bytes);
  }
  // During each post from now on.
  template <typename F>
  void spoil(host::VirtualAddress address, typename F::Type value) {
    provider_a.on_post = [=, this](verbs::Post& /*post*/) { set<F>(address, value); };
  }
  void move(host::VirtualAddress from, host::VirtualAddress to, std::uint64_t bytes) {
    const ByteVector moved = a.read(from, bytes);
    a.context->memory().fill(from, bytes, 0);
    a.context->memory().write(to, moved);
  }

  void expect_silence() const {
    INFO(report());
    CHECK(broken().empty());
  }
  void expect_only(const std::string& rule, const Rules& fields = {}) const {
    INFO(report());
    REQUIRE(broken() == Rules{rule});
    CHECK(marked_in(finding(rule)) == fields);
  }

  std::optional<Ends> ends;
  verbs::Region here;
  verbs::Region there;
};

}  // namespace hcasim::i40iw::faulty
