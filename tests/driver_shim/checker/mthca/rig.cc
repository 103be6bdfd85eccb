#include "tests/driver_shim/checker/mthca/rig.h"

#include "driver_shim/mthca/geometry.h"
#include "driver_shim/mthca/provider/srq.h"

namespace hcasim::mthca::inspection::test {
namespace {

hcasim::test::BenchOptions options_for(Chip chip, presets::ReceiveLinking linking) {
  hcasim::test::BenchOptions options{.card = chip == Chip::tavor ? &presets::tavor()
                                                                 : &presets::arbel()};
  options.node.receive_linking = linking;
  return options;
}

}  // namespace

Rig::Rig(Chip chip, presets::ReceiveLinking linking) : CheckedBench{options_for(chip, linking)} {
  run([this] {
    near = a.patterned(4096);
    far = b.patterned(4096);
  });
}

Ends Rig::open(const verbs::QpConfig& config) {
  const Ends ends{make_end(a, config), make_end(b, {.capacity = config.capacity})};
  join(ends.a.qp, ends.b.qp);
  return ends;
}

std::vector<verbs::SendRequest> Rig::writes(std::size_t count) const {
  std::vector<verbs::SendRequest> list;
  for (std::uint64_t id = 0; id < count; ++id) {
    list.push_back({.id = id,
                    .opcode = hca::Opcode::rdma_write,
                    .local = {near.sge(0, 8)},
                    .remote = far.remote()});
  }
  return list;
}

void Rig::post_writes(const End& end, std::size_t count) const {
  REQUIRE(end.qp.post_sends(writes(count)) == verbs::Errno::ok);
}

void Rig::post_to(verbs::Srq& srq, std::size_t count) const {
  const std::vector<verbs::ReceiveRequest> list(count, {.local = {near.sge(0, 64)}});
  REQUIRE(dynamic_cast<provider::Srq&>(srq).post_receives(list) == verbs::Errno::ok);
}

void Rig::deliver(const Ends& ends) const {
  REQUIRE(ends.b.complete({.local = {far.sge(0, 8)}}).status == hca::Status::success);
  settle();
}

void Rig::settle() { sim::sleep_for(std::chrono::milliseconds{1}); }

host::VirtualAddress Rig::send_wqe(const End& end, std::uint32_t slot) const {
  const verbs::QpSpec& spec = provider_a.qps.at(end.qp.number()).spec;
  return spec.buffer + (send_offset(spec) + slot * spec.send.stride());
}

host::VirtualAddress Rig::receive_wqe(const End& end, std::uint32_t slot) const {
  const verbs::QpSpec& spec = provider_a.qps.at(end.qp.number()).spec;
  return spec.buffer + std::uint64_t{slot} * spec.receive.stride();
}

host::VirtualAddress Rig::shared_wqe(const verbs::Srq& srq, std::uint32_t slot) const {
  const verbs::SrqSpec& spec = provider_a.srqs.at(srq.number()).spec;
  return spec.buffer + std::uint64_t{slot} * spec.ring.stride();
}

host::VirtualAddress Rig::cqe(const verbs::Cq& cq, std::uint32_t slot) const {
  return provider_a.cqs.at(cq.number()).spec.buffer + std::uint64_t{slot} * Cqe::size;
}

void Rig::check_only(const std::string& rule, const Names& fields) const {
  INFO(report());
  REQUIRE(broken() == Rules{rule});
  CHECK(marked_in(finding(rule)) == fields);
}

void Rig::check_clean() const {
  INFO(report());
  CHECK(broken().empty());
}

}  // namespace hcasim::mthca::inspection::test
