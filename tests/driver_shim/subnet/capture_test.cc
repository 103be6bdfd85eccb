#include <string>

#include "fabric/pcap_writer.h"
#include "tests/driver_shim/subnet/bench.h"
#include "tests/support/tshark.h"

namespace hcasim::subnet {
namespace {

// One line for each packet that the filter passes. Names are relative to `infiniband`.
std::string dissect(const test::ScratchFile& file, const std::string& filter,
                    std::initializer_list<const char*> fields) {
  std::string options = "-T fields -E separator=/s -Y '" + filter + "'";
  for (const char* field : fields) options += std::string{" -e infiniband."} + field;
  return test::tshark(file.path, options);
}

TEST_CASE_METHOD(ManagedBench, "tshark reads the SMPs that activate a port", "[slow]") {
  const test::ScratchFile file;
  fabric::PcapWriter writer{file.path, network};
  link_up(second_port);
  writer.close();

  CHECK(dissect(file, "infiniband.lrh.slid == 3 && !_ws.malformed",
                {"lrh.vl", "bth.destqp", "mad.mgmtclass", "mad.method", "mad.attributeid"}) ==
        "0x0f 0x000000 0x01 0x01 0x0011\n"
        "0x0f 0x000000 0x01 0x01 0x0010\n"
        "0x0f 0x000000 0x01 0x01 0x0015\n"
        "0x0f 0x000000 0x01 0x02 0x0015\n"
        "0x0f 0x000000 0x01 0x02 0x0015\n"
        "0x0f 0x000000 0x01 0x02 0x0015\n");
  CHECK(dissect(file, "infiniband.mad.method == 2",
                {"portinfo.guid", "portinfo.lid", "portinfo.mastersmlid", "portinfo.neighbormtu",
                 "portinfo.subnettimeout", "portinfo.portphysicalstate", "portinfo.portstate"}) ==
        "0xfe80000000000000 0x0002 0x0003 0x05 0x12 0x00 0x00\n"
        "0xfe80000000000000 0x0002 0x0003 0x05 0x12 0x00 0x03\n"
        "0xfe80000000000000 0x0002 0x0003 0x05 0x12 0x00 0x04\n");
}

TEST_CASE_METHOD(ManagedBench, "tshark reads the administrator's answers", "[slow]") {
  activate_both();
  const test::ScratchFile file;
  fabric::PcapWriter writer{file.path, network};
  ask(sa_request(Method::get, SaAttribute::class_port_info));
  ask(sa_request(Method::get, path_query(first_port, second_port)));
  ask(sa_request(Method::set, membership(first_port, broadcast_mgid)));
  ask(sa_request(Method::set, founding(first_port, all_hosts, join::send_only_full_member)));
  ask(sa_request(Method::remove, membership(first_port, broadcast_mgid)));
  const SaMad nodes = sa_request(Method::get_table, Query<NodeRecord>{});
  ask(nodes);
  ask(ack_of(nodes, 1, 64));
  writer.close();

  CHECK(dissect(file, "infiniband.lrh.slid == 3 && !_ws.malformed",
                {"bth.destqp", "deth.q_key", "mad.method", "mad.status", "mad.attributeid",
                 "sa.attributeoffset"}) ==
        "0x000001 0x0000000080010000 0x81 0x0000 0x0001 0x0009\n"
        "0x000001 0x0000000080010000 0x81 0x0000 0x0035 0x0008\n"
        "0x000001 0x0000000080010000 0x81 0x0000 0x0038 0x0007\n"
        "0x000001 0x0000000080010000 0x81 0x0000 0x0038 0x0007\n"
        "0x000001 0x0000000080010000 0x95 0x0000 0x0038 0x0007\n"
        "0x000001 0x0000000080010000 0x92 0x0000 0x0011 0x000e\n"
        "0x000001 0x0000000080010000 0x92 0x0000 0x0011 0x000e\n");
  CHECK(dissect(file, "infiniband.mad.method == 0x81 && infiniband.mad.attributeid == 0x35",
                {"pathrecord.sgid", "pathrecord.dgid", "pathrecord.slid", "pathrecord.dlid",
                 "pathrecord.reversible", "pathrecord.p_key", "pathrecord.mtuselector",
                 "pathrecord.mtu", "pathrecord.rate", "pathrecord.packetlifetime"}) ==
        "fe80::2:c903:0:1 fe80::2:c903:0:2 0x0001 0x0002 0x01 0xffff 0x02 0x05 0x03 0x12\n");
  CHECK(dissect(file, "infiniband.lrh.slid == 3 && infiniband.mad.attributeid == 0x38",
                {"mcmemberrecord.mgid", "mcmemberrecord.portgid", "mcmemberrecord.q_key",
                 "mcmemberrecord.mlid", "mcmemberrecord.mtu", "mcmemberrecord.rate",
                 "mcmemberrecord.tclass", "mcmemberrecord.p_key", "mcmemberrecord.sl",
                 "mcmemberrecord.flowlabel", "mcmemberrecord.scope", "mcmemberrecord.joinstate"}) ==
        "ff12:401b:ffff::ffff:ffff fe80::2:c903:0:1 0x00000b1b 0xc000 0x04 0x03 "
        "0x00 0xffff 0x00 0x000000 0x02 0x01\n"
        "ff12:401b:ffff::1 fe80::2:c903:0:1 0x01234567 0xc001 0x05 0x03 "
        "0x22 0xffff 0x03 0x054321 0x02 0x08\n"
        "ff12:401b:ffff::ffff:ffff fe80::2:c903:0:1 0x00000b1b 0xc000 0x04 0x03 "
        "0x00 0xffff 0x00 0x000000 0x02 0x01\n");
  // Three records of 112 bytes, and 20 of header in each segment. Only three of tshark's four bits
  // are flags.
  CHECK(dissect(file, "infiniband.mad.method == 0x92",
                {"rmpp.rmpptype", "rmpp.rmppflags", "rmpp.segmentnumber", "rmpp.payloadlength"}) ==
        "0x01 0x0b 0x00000001 0x00000178\n"
        "0x01 0x0d 0x00000002 0x0000009c\n");
  CHECK(dissect(file, "infiniband.mad.method == 0x92 && infiniband.rmpp.segmentnumber == 1",
                {"sa.lid", "nodeinfo.portguid", "nodedescription.nodestring"}) ==
        "0x0001 0x0002c90300000001 1\n");
}

}  // namespace
}  // namespace hcasim::subnet
