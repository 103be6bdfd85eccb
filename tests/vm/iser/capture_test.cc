#include <cstdint>
#include <set>
#include <sstream>

#include "tests/support/tshark.h"
#include "tests/vm/iser/table.h"

namespace hcasim::test::iser {
namespace {

constexpr const char* capture = HCASIM_GUEST_OUT "/wire.pcap";
constexpr std::uint64_t disk_bytes = 16 << 20;

const std::string source_lid = "infiniband.lrh.slid";
const std::string destination_lid = "infiniband.lrh.dlid";
const std::string opcode = "infiniband.bth.opcode";
const std::string rdma_length = "infiniband.reth.dmalen";
const std::string invalidated = "infiniband.ieth";
const std::string request_data = "infiniband.cm.req.ip_cm.private";
const std::string reply_data = "infiniband.cm.rep.private";
const std::string read_stag = "iser.read_stag";
const std::string write_stag = "iser.write_stag";
const std::string pdu_opcode = "iscsi.opcode";
const std::string pdu_data_length = "iscsi.datasegmentlength";

// What tshark makes of one connection, from its CM request on.
struct Session {
  std::string initiator, target;  // their LIDs
  std::string offer, answer;      // the first dword of the CM's private data
  std::set<std::uint64_t> advertised_keys, invalidated_keys;
  std::uint64_t bytes_to_target = 0, bytes_to_initiator = 0;

  void add_from_initiator(const Row& frame) {
    if (frame.at(pdu_opcode) != "0x01") return;  // a SCSI command
    bytes_to_target += std::stoull(frame.at(pdu_data_length));
    for (const std::string& stag : {frame.at(read_stag), frame.at(write_stag)}) {
      if (!stag.empty()) advertised_keys.insert(std::stoull(stag, nullptr, 16));
    }
    advertised_keys.erase(0);
  }

  void add_from_target(const Row& frame) {
    if (!frame.at(reply_data).empty()) answer = frame.at(reply_data).substr(0, 8);
    if (!frame.at(invalidated).empty()) {
      invalidated_keys.insert(std::stoull(frame.at(invalidated), nullptr, 16));
    }
    if (!frame.at(rdma_length).empty()) {
      const bool reads = frame.at(opcode) == "12";  // RC RDMA Read Request
      (reads ? bytes_to_target : bytes_to_initiator) += std::stoull(frame.at(rdma_length));
    }
  }
};

std::vector<Row> dissect() {
  std::string options = "-T fields -E header=y -E separator=, -E occurrence=l";
  for (const std::string& field :
       {source_lid, destination_lid, opcode, rdma_length, invalidated, request_data, reply_data,
        read_stag, write_stag, pdu_opcode, pdu_data_length}) {
    options += " -e " + field;
  }
  std::istringstream text{tshark(capture, options)};
  return read_table(text);
}

std::vector<Session> follow_sessions() {
  std::vector<Session> sessions;
  for (const Row& frame : dissect()) {
    const std::string& from = frame.at(source_lid);
    const std::string& to = frame.at(destination_lid);
    const std::string offer = frame.at(request_data).substr(0, 8);
    // A request is sent again if the guest is slow to answer.
    if (!offer.empty() && (sessions.empty() || offer != sessions.back().offer)) {
      sessions.push_back({.initiator = from, .target = to, .offer = offer});
    }
    if (sessions.empty()) continue;
    Session& session = sessions.back();
    if (from == session.initiator && to == session.target) session.add_from_initiator(frame);
    if (from == session.target && to == session.initiator) session.add_from_target(frame);
  }
  return sessions;
}

TEST_CASE("Linux's target invalidates keys only if its initiator always registers", "[capture]") {
  const std::vector<Session> sessions = follow_sessions();
  REQUIRE(sessions.size() == 2);
  for (const Session& session : sessions) {
    CHECK(session.initiator != session.target);
    CHECK(session.bytes_to_target >= disk_bytes);
    CHECK(session.bytes_to_initiator >= disk_bytes);
    CHECK_FALSE(session.advertised_keys.empty());
  }

  const Session& on = sessions[0];
  CHECK(on.offer == "80000000");
  CHECK(on.answer == "80000000");
  CHECK(on.invalidated_keys == on.advertised_keys);

  const Session& off = sessions[1];
  CHECK(off.offer == "c0000000");
  CHECK(off.answer == "c0000000");
  CHECK(off.invalidated_keys.empty());
}

TEST_CASE("tshark finds no frame of Linux's iSER malformed", "[capture]") {
  CHECK(tshark(capture, "-Y _ws.malformed").empty());
}

}  // namespace
}  // namespace hcasim::test::iser
