#pragma once

#include <boost/endian/conversion.hpp>
#include <vector>

#include "driver_shim/i40iw/geometry.h"
#include "driver_shim/i40iw/provider/context.h"
#include "driver_shim/i40iw/provider/cq.h"
#include "driver_shim/i40iw/provider/qp.h"
#include "tests/support/bench.h"
#include "tests/support/printing.h"

namespace hcasim::i40iw::test {

using namespace hcasim::test;
using namespace verbs;
using namespace std::chrono_literals;

using WordList = std::vector<std::uint64_t>;

inline WordList words_of(ConstBytes bytes) {
  WordList words;
  for (; !bytes.empty(); bytes = bytes.subspan(8)) {
    words.push_back(boost::endian::load_little_u64(bytes.data()));
  }
  return words;
}

inline ByteVector bytes_of(const WordList& words) {
  ByteVector bytes(8 * words.size());
  for (std::size_t n = 0; n < words.size(); ++n) {
    boost::endian::store_little_u64(&bytes[8 * n], words[n]);
  }
  return bytes;
}

inline const QpSpec& spec_of(const Qp& qp) { return dynamic_cast<const provider::Qp&>(qp).spec(); }
inline const CqSpec& spec_of(const Cq& cq) { return dynamic_cast<const provider::Cq&>(cq).spec(); }
inline driver::Driver& kernel_of(const Node& node) {
  return dynamic_cast<driver::Driver&>(node.driver());
}

// Two X722s, and every entry of their AEQs.
struct Rig : Bench {
  explicit Rig(sim::Scheduler::Mode mode = sim::Scheduler::Mode::skip_idle_cycles)
      : Bench{BenchOptions{.card = &presets::x722(), .mode = mode}} {
    kernel_of(a).async_entries().attach([this](const Aeqe& entry) { at_a.push_back(entry); });
    kernel_of(b).async_entries().attach([this](const Aeqe& entry) { at_b.push_back(entry); });
  }

  Ends privileged_pair() { return connect({.role = QpRole::privileged}); }

  std::vector<Aeqe> at_a;
  std::vector<Aeqe> at_b;
};

inline SendRequest write_to(const Sge& from, const RemoteAddress& to) {
  return {.opcode = Opcode::rdma_write, .local = {from}, .remote = to};
}

inline SendRequest read_from(const RemoteAddress& from, const Sge& to) {
  return {.opcode = Opcode::rdma_read, .local = {to}, .remote = from};
}

// A request to put a fast region over memory of the node's.
inline SendRequest registration(const Node& node, Key key, host::VirtualAddress address,
                                std::uint64_t length, Access access = all_rights) {
  Context& context = *node.context;
  return {
      .opcode = Opcode::fast_reg,
      .fast_reg = require(
          context.map_pages(context.alloc_page_list(512), address, length, key, access), "map")};
}

// Writes a WQE past the provider, and rings. The provider must not poll its CQE.
inline void post_raw(Node& node, const Qp& qp, std::uint32_t quantum, const WordList& wqe) {
  node.context->memory().write(spec_of(qp).buffer + std::uint64_t{quantum} * quantum_bytes,
                               bytes_of(wqe));
  SendDoorbell doorbell;
  doorbell.set<SendDoorbell::qpn>(qp.number());
  node.host.pcie().mmio_write(register_bar, SendDoorbell::offset, doorbell.bytes);
  sim::sleep_for(100us);
}

inline WordList raw_cqe(Node& node, const Cq& cq, std::uint32_t slot) {
  return words_of(node.read(spec_of(cq).buffer + std::uint64_t{slot} * Cqe::size, Cqe::size));
}

}  // namespace hcasim::i40iw::test
