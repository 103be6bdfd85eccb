#include <fstream>

#include "tests/driver_shim/hosting/files/machine.h"
#include "tests/support/printing.h"

namespace hcasim::test {
namespace {

std::string line_of(const Machine& machine, const std::string& path) {
  std::ifstream file{machine.sysfs / "class" / path};
  std::string line;
  REQUIRE(std::getline(file, line));
  return line;
}

TEST_CASE_METHOD(Machine, "sysfs names each card, and leads libibverbs to its provider") {
  CHECK(line_of(*this, "infiniband_verbs/abi_version") == "6");
  CHECK(line_of(*this, "infiniband_verbs/uverbs1/ibdev") == "mlx4_1");
  CHECK(line_of(*this, "infiniband_verbs/uverbs1/dev") == "231:193");
  CHECK(line_of(*this, "infiniband_verbs/uverbs1/device/modalias")
            .starts_with("pci:v000015B3d00001003sv"));
  CHECK(line_of(*this, "infiniband/mlx4_0/node_guid") !=
        line_of(*this, "infiniband/mlx4_1/node_guid"));
  CHECK(line_of(*this, "infiniband/mlx4_1/ports/1/gids/0") ==
        "fe80:0000:0000:0000:0002:c903:0000:0002");
  CHECK(line_of(*this, "infiniband/mlx4_1/ports/1/pkeys/0") == "0xffff");
  CHECK(line_of(*this, "infiniband/mlx4_1/ports/1/pkeys/127") == "0x0000");
}

TEST_CASE_METHOD(Machine, "sysfs follows a port's counters and state") {
  const std::string port = "infiniband/mlx4_0/ports/1/";
  CHECK(line_of(*this, port + "state") == "4: ACTIVE");
  CHECK(line_of(*this, port + "hw_counters/sq_num_rae") == "0");
  run([&] {
    const Ends ends = connect();
    const verbs::Region region = a.patterned(8);
    CHECK(
        ends.a.complete({.opcode = verbs::Opcode::rdma_write, .local = {region.whole()}}).status ==
        verbs::Status::rem_access_err);
    const hca::Fault down = hca::PortDownFault{.at = Time{0}};
    a.card.engine().arm_faults({&down, 1});
    sim::sleep_for(std::chrono::milliseconds{1});
    open("sysfs");
  });
  CHECK(line_of(*this, port + "hw_counters/sq_num_rae") == "1");
  CHECK(line_of(*this, port + "counters/port_xmit_packets") == "1");
  CHECK(line_of(*this, port + "state") == "1: DOWN");
}

}  // namespace
}  // namespace hcasim::test
