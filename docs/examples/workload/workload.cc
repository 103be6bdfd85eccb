// A client looks records up in a server's table by RDMA read, and checks each one.
// Usage: workload [SCENARIO], where the scenario has the nodes `client` and `server`.

#include <hcasim/workload.h>

#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace {

using namespace hcasim;
using verbs::Access;

constexpr std::uint32_t record_bytes = 256;
constexpr std::uint64_t records = 100;

std::vector<std::uint8_t> record(std::uint64_t index) {
  return std::vector<std::uint8_t>(record_bytes, static_cast<std::uint8_t>(index + 1));
}

void look_up(embed::Testbed& testbed) {
  verbs::Context& server = testbed.open("server");
  const verbs::Region table = server.make_region(records * record_bytes, Access::remote_read);
  for (std::uint64_t index = 0; index < records; ++index) {
    server.memory().write(table.address + index * record_bytes, record(index));
  }

  verbs::Context& client = testbed.open("client");
  // On iWARP, a read's response is a remote write.
  const verbs::Region buffer =
      client.make_region(record_bytes, Access::local_write | Access::remote_write);
  verbs::Cq& cq = client.create_cq(16);
  verbs::Qp& qp = client.create_qp({.send_cq = &cq});
  testbed.connect(qp, server.create_qp({.send_cq = &server.create_cq(16)}));

  testbed.start_measuring();
  const Time start = sim::now();
  for (std::uint64_t index = 0; index < records; ++index) {
    verbs::require(qp.post_send({.opcode = verbs::Opcode::rdma_read,
                                 .local = {buffer.whole()},
                                 .remote = table.remote(index * record_bytes)}),
                   "post a read");
    if (cq.wait()->status != verbs::Status::success) throw std::runtime_error{"a read failed"};
    std::vector<std::uint8_t> found(record_bytes);
    client.memory().read(buffer.address, found);
    if (found != record(index)) throw std::runtime_error{"a record is wrong"};
  }
  testbed.record("lookup_us", to_microseconds(sim::now() - start) / records);
}

embed::Setup two_nodes() {
  embed::Setup setup;
  setup.add_node("client", "connectx3").add_node("server", "connectx3");
  return setup.set("fabric.topology", "direct");
}

}  // namespace

int main(int argc, char** argv) try {
  embed::Testbed testbed{argc > 1 ? embed::Setup::from_file(argv[1]) : two_nodes()};
  testbed.spawn("the client", [&] { look_up(testbed); });
  const embed::Results results = testbed.run();

  for (const auto& [name, value] : results.metrics) std::cout << name << ": " << value << '\n';
  for (const std::string& note : results.notes) std::cout << note << '\n';
  for (const std::string& failure : results.failures) std::cerr << failure << '\n';
  if (!results.passed()) return 1;
  std::cout << records << " records verified\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
