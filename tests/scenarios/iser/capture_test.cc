#include <string>

#include "scenarios/engine/run_point.h"
#include "tests/scenarios/iser/bench.h"
#include "tests/support/tshark.h"

namespace hcasim::scenarios::iser {
namespace {

class Capture {
 public:
  explicit Capture(const std::string& workload) {
    require_passed(run_point(scenario_of({workload}), {.pcap = file_.path}));
  }

  std::string fields(const std::string& filter, const std::string& options) const {
    return test::tshark(file_.path, "-Y '" + filter + "' -T fields -E separator=, " + options);
  }
  std::string faulty_frames() const {
    return fields("_ws.malformed || _ws.expert.severity >= warning", "-e frame.number");
  }

 private:
  test::ScratchFile file_;
};

TEST_CASE("tshark follows a session of reads from the CM exchange on") {
  const Capture capture{"ios: 2, invalidation: remote"};
  CHECK(capture.faulty_frames().empty());

  CHECK(capture.fields("infiniband.mad", "-e infiniband.mad.attributeid") ==
        "0x0010\n0x0013\n0x0014\n");  // REQ, REP, RTU
  CHECK(capture.fields("infiniband.cm.req",
                       "-e infiniband.cm.req.serviceid.dport -e infiniband.cm.req.initdepth "
                       "-e infiniband.cm.req.retrcount -e infiniband.cm.req.rnrretrcount") ==
        "0x0cbc,0x01,0x07,0x06\n");
  CHECK(capture.fields("iscsi", "-e iscsi.opcode") == "0x03\n0x23\n0x01\n0x21\n0x01\n0x21\n");
  CHECK(capture.fields("iscsi.opcode == 0x01",
                       "-e iser.flags -e scsi_sbc.opcode -e scsi_sbc.rdwr10.lba "
                       "-e scsi_sbc.rdwr10.xferlen") == "0x14,0x28,0,8\n0x14,0x28,8,8\n");

  // tshark prints an STag as a number, and the IETH as bytes.
  const std::string stags = capture.fields("iscsi.opcode == 0x01", "-e iser.read_stag");
  const std::string keys = capture.fields("infiniband.ieth", "-E occurrence=l -e infiniband.ieth");
  REQUIRE(keys.size() == 18);
  CHECK(stags == "0x" + keys.substr(0, 9) + "0x" + keys.substr(9));
  CHECK(keys.substr(0, 9) != keys.substr(9));
}

TEST_CASE("the CM's private data says whether the target will invalidate") {
  const auto [policy, flags] =
      GENERATE(table<std::string, std::string>({{"remote", "80"}, {"local_posted", "c0"}}));
  const Capture capture{"ios: 1, invalidation: " + policy};
  CHECK_THAT(capture.fields("infiniband.cm.req", "-e infiniband.cm.req.ip_cm.private"),
             Catch::StartsWith(flags + "000000"));
  CHECK_THAT(capture.fields("infiniband.cm.rep", "-e infiniband.cm.rep.private"),
             Catch::StartsWith(flags + "000000"));
  CHECK(capture.fields("infiniband.ieth", "-e frame.number").empty() == (policy != "remote"));
}

TEST_CASE("tshark finds nothing wrong with writes, or with a busy connection") {
  const Capture capture{GENERATE("ios: 3, operation: write, io_size: 512",
                                 "ios: 3, operation: write, io_size: 4KiB",
                                 "ios: 40, operation: mixed, io_size: 64KiB, queue_depth: 8")};
  CHECK(capture.faulty_frames().empty());
  CHECK_FALSE(capture.fields("scsi_sbc.opcode == 0x2a", "-e frame.number").empty());
}

}  // namespace
}  // namespace hcasim::scenarios::iser
