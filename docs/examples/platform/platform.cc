// Two boards, each with a card, a processor and RAM of our own. One sends its RAM to the other,
// which learns of it by interrupt.

#include <hcasim/tlm.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <optional>
#include <vector>

namespace {

using namespace hcasim;
using namespace std::chrono_literals;

constexpr std::uint64_t ram_base = 0x8000'0000;
constexpr std::uint32_t ram_size = 64 * KiB;

// Answers for its own addresses, and passes the rest on.
struct Ram : sc_core::sc_module {
  tlm_utils::simple_target_socket<Ram> in{"in"};
  tlm_utils::simple_initiator_socket<Ram> rest{"rest"};
  std::vector<std::uint8_t> bytes = std::vector<std::uint8_t>(ram_size);

  explicit Ram(const sc_core::sc_module_name& name) : sc_module{name} {
    in.register_b_transport(this, &Ram::b_transport);
  }

  // A card's transaction stays within a 4 KiB page.
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const std::uint64_t offset = payload.get_address() - ram_base;
    if (offset >= ram_size) return rest->b_transport(payload, delay);
    wait(60, sc_core::SC_NS);
    std::uint8_t* const data = payload.get_data_ptr();
    if (payload.is_read()) std::copy_n(&bytes[offset], payload.get_data_length(), data);
    if (payload.is_write()) std::copy_n(data, payload.get_data_length(), &bytes[offset]);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};

struct Board : sc_core::sc_module {
  embed::Card card;
  embed::Processor cpu;
  Ram ram{"ram"};
  sc_core::sc_signal<bool> irq{"irq"};
  std::optional<verbs::Peer> address;  // of its QP, once it has one

  Board(const sc_core::sc_module_name& name, embed::Fabric& fabric)
      : sc_module{name}, card{"card", fabric, basename()}, cpu{"cpu", fabric, basename()} {
    cpu.registers.bind(card.registers);
    card.dma.bind(ram.in);
    ram.rest.bind(cpu.memory);
    card.interrupt.bind(irq);
    cpu.interrupt.bind(irq);
  }
};

enum class Role { sender, receiver };

// The program of both boards. It returns whether its request completed well.
bool transfer(Board& board, const Board& peer, Role role) {
  verbs::Context& context = board.cpu.open();
  verbs::Cq& cq = context.create_cq(16);
  verbs::Qp& qp = context.create_qp({.send_cq = &cq});
  // Under this key an address is a bus address, so the card can reach our RAM.
  const verbs::Key key = verbs::require(
      context.driver().register_dma_region(context.pd(), verbs::Access::local_write), "get a key");
  const verbs::Sge ram{ram_base, ram_size, key};

  if (role == Role::receiver) verbs::require(qp.post_receive({.local = {ram}}), "post a receive");
  board.address = verbs::Peer{qp.lid(), qp.number()};
  while (!peer.address) sim::sleep_for(1us);
  verbs::require(qp.connect({}, *peer.address), "connect");

  if (role == Role::sender) {
    sim::sleep_for(100us);  // for the receiver to connect too
    verbs::require(qp.post_send({.local = {ram}}), "post a send");
  }
  return cq.wait(verbs::WaitMode::interrupt)->status == verbs::Status::success;
}

}  // namespace

int sc_main(int /*argc*/, char** /*argv*/) {
  embed::Fabric fabric{"fabric",
                       embed::Setup{}.add_node("left", "connectx3").add_node("right", "connectx3")};
  Board left{"left", fabric};
  Board right{"right", fabric};
  for (std::uint32_t at = 0; at < ram_size; ++at) {
    left.ram.bytes[at] = static_cast<std::uint8_t>(at % 251);
  }

  bool sent = false;
  bool received = false;
  left.cpu.spawn("send", [&] { sent = transfer(left, right, Role::sender); });
  right.cpu.spawn("receive", [&] {
    received = transfer(right, left, Role::receiver);
    std::cout << "received by interrupt at " << sc_core::sc_time_stamp() << '\n';
  });
  sc_core::sc_start(1, sc_core::SC_SEC);

  const embed::CardStatistics& card = right.card.statistics();
  std::cout << "the receiving card made " << card.dma_reads << " reads, " << card.dma_writes
            << " writes and " << card.interrupts << " interrupts\n";
  if (!sent || !received || right.ram.bytes != left.ram.bytes) {
    std::cerr << "the data did not arrive\n";
    return 1;
  }
  std::cout << ram_size << " bytes verified\n";
  return 0;
}
