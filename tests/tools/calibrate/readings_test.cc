#include "tools/calibrate/readings.h"

#include <catch2/catch.hpp>

#include "tests/tools/calibrate/samples.h"

namespace hcasim::test {
namespace {

using Catch::Contains;
using scenarios::PerftestKind;
using namespace tools::calibrate;

Readings readings_of(const std::string& text) {
  Readings readings;
  read_output(text, "log", presets::connectx3(), readings);
  readings.rows = merge_repeats(std::move(readings.rows));
  return readings;
}

std::string prefixed(const std::string& prefix, const std::string& text) {
  return prefix + replaced(text, "\n", "\n" + prefix);
}

std::string as_utf16(const std::string& text) {
  std::string wide = "\xff\xfe";
  for (const char letter : text) wide += {letter, '\0'};
  return wide;
}

constexpr double gbps_of_3000_mib = 25.165824;

TEST_CASE("a run is read however it was pasted") {
  const std::string& plain = latency_output;
  const std::string text = GENERATE_COPY(values<std::string>(
      {plain, "\xef\xbb\xbf" + replaced(plain, "\n", "\r\n"), as_utf16(plain),
       prefixed("> > ", plain), prefixed("[12:00:01] node7: ", plain),
       replaced(plain, " ", "\u00a0"), replaced(plain, " ", "\xa0"), replaced(plain, ".", ","),
       replaced(plain, "#iterations", "iterations"), replaced(plain, "#", ""),
       replaced(plain, "\n", "<br>\n"), "<pre>" + replaced(plain, "\n", "<BR />\n"),
       replaced(plain, "\n", "\n\n"), replaced(plain, "#bytes", "bytes"),
       "Our card:\n```\n$ ib_write_lat -a -m 4096 peer\n" + plain + "```\nIs 1.25 us good?\n",
       "\x1b]0;me@host\a" + replaced(plain, "1.25", "\x1b[01;32m1.25\x1b[0m"),
       replaced(plain, " 512 ",
                "Conflicting CPU frequency values detected: 1200.0 != 2600.0\n 512 "),
       replaced(replaced(plain, "t_typical", "\nt_typical"), "0.05", "\n0.05"), plain + plain}));
  CAPTURE(text);
  const Readings readings = readings_of(text);
  CHECK(readings.remarks.empty());
  REQUIRE(readings.rows.size() == 2);
  CHECK(readings.rows[0].trial ==
        Trial{.test = PerftestKind::write_lat, .mtu = 4096, .inline_size = 220, .size = 2});
  CHECK(readings.rows[0].value == 1.25);
  CHECK(readings.rows[1].value == 2.35);
}

TEST_CASE("bandwidth is read in each unit, with the header's settings") {
  const std::string text = GENERATE(values<std::string>(
      {bandwidth_output, replaced(bandwidth_output, "MB/", "MiB/"),
       replaced(replaced(bandwidth_output, "MB/", "Gb/"), "3000.00", "25.17")}));
  const Measurement row = readings_of(text).rows.at(0);
  CHECK(row.value == Approx(gbps_of_3000_mib));
  CHECK(row.trial.tx_depth == 64U);
  CHECK(row.trial.cq_moderation == 16U);
  CHECK(row.location.line == 10);
}

TEST_CASE("the oldest headers, and runs for a duration, are read") {
  const Readings readings = readings_of(
      "  RDMA_Write BW Test\nNumber of qp's running 1\nConnection type : RC\n"
      "Each Qp will post up to 100 messages each time\n"
      "Inline data is used up to 400 bytes message\nMtu : 1024\n"
      " #bytes #iterations    BW peak[MB/sec]    BW average[MB/sec]\n 65536 5000 3010.00 3000.00\n"
      "$ ib_read_lat -D 5 peer\n #bytes #iterations t_avg[usec] tps average\n 2 900000 2.10 "
      "476190.48\n");
  REQUIRE(readings.rows.size() == 2);
  CHECK(readings.rows[0].trial.test == PerftestKind::read_lat);
  CHECK(readings.rows[0].value == 2.10);
  CHECK(readings.rows[1].trial == Trial{.test = PerftestKind::write_bw,
                                        .mtu = 1024,
                                        .inline_size = 400,
                                        .tx_depth = 100,
                                        .size = 65536});
  CHECK_THAT(readings.remarks.at(0), Contains("log:10: no MTU is shown"));
}

TEST_CASE("a server's copy gives only its receive depth, and repeats give their median") {
  const std::string server = replaced(bandwidth_output, "TX depth", "RX depth");
  const Readings both = readings_of(replaced(server, "3000.00", "3100.00") + bandwidth_output);
  REQUIRE(both.rows.size() == 1);
  CHECK(both.rows[0].value == Approx(gbps_of_3000_mib));
  CHECK(both.rows[0].trial.rx_depth == 64U);
  CHECK(readings_of(server).rows.size() == 1);

  const std::string repeats = replaced(latency_output, "1.25", "9.00") + latency_output +
                              replaced(latency_output, "1.25", "1.30");
  CHECK(readings_of(repeats).rows.at(0).value == 1.30);
}

TEST_CASE("what the model cannot repeat is named, and not read") {
  const auto [old, with, remark] = GENERATE(table<std::string, std::string, std::string>({
      {"Send BW", "Send Bidirectional BW", "log:1: this run is left out: it is a bidirectional"},
      {"qps   : 1", "qps   : 4", "log:2: this run is left out: it uses 4 QPs"},
      {": RC", ": UD", "log:3: this run is left out: its connection type is not RC"},
      {"SRQ      : OFF", "SRQ      : ON", "log:3: this run is left out: it is a test with an SRQ"},
      {"type       : IB", "type       : Ethernet", "it ran on Ethernet"},
      {"type       : IB", "type       : Unknown", "its link type, 'unknown', is neither"},
      {"\n", " ", "log:1: this run is left out: its heading and rows are on one line"},
      {" 65536 ", " Killed ", "log:9: no row follows this heading"},
      {"MB/sec", "cycles", "log:9: this run is left out: the unit"},
      {"MB/sec", "Gb/sec", "log:10: this row is left out: its bandwidth is 3000 Gb/s"},
      {"Send BW Test", "", "nothing names its test"},
      {"Send BW Test", "Send Latency Test", "its columns are not those of send_lat"},
      {"Send BW Test", "ib_send_bw --rate_limit=5\nSend BW Test", "log:1: this run is left out"},
      {"Send BW Test", "RDMA_Read BW Test\nOutstand reads : 2", "2 reads outstanding"},
      {"00.00\t\t   0.048000", "", "log:10: this row is left out: the row is cut short"},
      {"3000.00", "inf", "'inf' is not a number"},
      {"#iterations", "", "log: it holds no table"},
  }));
  const Readings readings = readings_of(replaced(bandwidth_output, old, with));
  CHECK(readings.rows.empty());
  REQUIRE(readings.remarks.size() == 1);
  CHECK_THAT(readings.remarks[0], Contains(remark));
}

TEST_CASE("a table does not borrow the title of the one before it") {
  const Readings readings =
      readings_of(latency_output + latency_output.substr(latency_output.find(" #bytes")));
  CHECK(readings.rows.size() == 2);
  CHECK_THAT(readings.remarks.at(0), Contains("log:16: this run is left out: nothing names"));
}

TEST_CASE("key costs are read, unless their format is newer") {
  const Readings readings = readings_of(prefixed("> ", key_costs_output));
  REQUIRE(readings.key_costs.size() == 3);
  CHECK(readings.key_costs[2].parameter == "invalidate");
  CHECK(readings.key_costs[2].nanoseconds == 710);
  CHECK_THROWS_WITH(readings_of(replaced(key_costs_output, "format 1", "format 2")),
                    Contains("format 2 is newer"));
}

}  // namespace
}  // namespace hcasim::test
