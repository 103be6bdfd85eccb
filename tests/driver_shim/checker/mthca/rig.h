#pragma once

#include <catch2/catch.hpp>
#include <vector>

#include "models/mthca/chip.h"
#include "models/mthca/layouts/cqe.h"
#include "models/mthca/layouts/doorbells.h"
#include "tests/driver_shim/checker/faulty_provider.h"

namespace hcasim::mthca::inspection::test {

using hcasim::test::End;
using hcasim::test::Ends;
using hcasim::test::FaultyProvider;
using hcasim::test::marked_in;
using hcasim::test::Rules;
using Names = std::vector<std::string>;

// Two InfiniHosts, of which `a` is to be given a fault. Whatever blocks goes inside run().
class Rig : public hcasim::test::CheckedBench {
 public:
  explicit Rig(Chip chip, presets::ReceiveLinking linking = presets::ReceiveLinking::prelinked);

  // A QP of `a`, connected to one of `b`. Only the first takes the SRQ.
  Ends open(const verbs::QpConfig& config = {});
  // RDMA Writes from `a` to `b`, numbered from 0.
  std::vector<verbs::SendRequest> writes(std::size_t count) const;
  void post_writes(const End& end, std::size_t count) const;
  void post_to(verbs::Srq& srq, std::size_t count) const;
  // A message from `b`, once the cards have settled.
  void deliver(const Ends& ends) const;
  static void settle();

  host::VirtualAddress send_wqe(const End& end, std::uint32_t slot) const;
  host::VirtualAddress receive_wqe(const End& end, std::uint32_t slot) const;
  host::VirtualAddress shared_wqe(const verbs::Srq& srq, std::uint32_t slot) const;
  host::VirtualAddress cqe(const verbs::Cq& cq, std::uint32_t slot) const;

  template <typename F>
  void set(host::VirtualAddress address, typename F::Type value) {
    auto layout = F::Owner::from(a.read(address, F::Owner::size));
    layout.template set<F>(value);
    a.context->memory().write(address, layout.bytes);
  }

  // In each doorbell of that kind, from now on.
  template <typename F>
  void set_in_doorbells(typename F::Type value) {
    provider_a.on_doorbell = [value](FaultyProvider::Doorbell& rung) {
      if (rung.offset != F::Owner::offset) return;
      auto doorbell = F::Owner::from(rung.bytes);
      doorbell.template set<F>(value);
      doorbell.store(rung.bytes);
    };
  }

  // That rule alone is broken, and the finding marks those fields.
  void check_only(const std::string& rule, const Names& fields) const;
  void check_clean() const;

  verbs::Region near;
  verbs::Region far;
};

}  // namespace hcasim::mthca::inspection::test
