#include "tools/command/hex.h"

#include <catch2/catch.hpp>

namespace hcasim::tools {
namespace {

using Dumped = std::vector<std::uint8_t>;

TEST_CASE("hex is read as logs, debuggers and dump tools print it") {
  const Dumped wanted{0x80, 0x00, 0x00, 0x0a, 0x41, 0x42, 0x3a, 0x20};
  const std::string dump = GENERATE(
      as<std::string>{}, "8000000a41423a20", "80 00 00 0A 41 42 3A 20\r\n",
      "80:00:00:0a:41:42:3a:20", "{0x80, 0x0, 0x0, 0xa, 0x41, 0x42, 0x3a, 0x20}",
      "  [ 0] 8000000a\n  [ 4] 41423a20\n",
      "[  812.004211] mlx4_core 0000:03:00.0: CQE contents: 8000000a 41423a20",
      "[  812.004211] WQE: 00000000: 80 00 00 0a 41 42 3a 20                          ....AB: ",
      "00000000: 8000 000a 4142 3a20                      ....AB: ",
      "00000000  80 00 00 0a 41 42 3a 20                           |....AB: |\n00000008\n",
      "000000 80 00 00 0a 41 42 3a 20\n000008\n",
      "(gdb) x/2xw wqe\n0x7ffff7fb2000 <ring+64>:\t0x0a000080\t0x203a4241\n",
      "0x7ffff7fb2000:\t0x203a42410a000080", "$1 = {0xa000080, 0x203a4241}");
  CAPTURE(dump);
  CHECK(parse_hex_dump(dump, WordOrder::guess) == wanted);
}

TEST_CASE("a column of text that looks like hex is left out") {
  CHECK(parse_hex_dump("00000000: 6162 6364  abcd", WordOrder::guess) ==
        Dumped{0x61, 0x62, 0x63, 0x64});
}

TEST_CASE("the order of a word's bytes can be chosen") {
  CHECK(parse_hex_dump("0x01020304", WordOrder::memory) == Dumped{1, 2, 3, 4});
  CHECK(parse_hex_dump("01020304", WordOrder::little_endian) == Dumped{4, 3, 2, 1});
}

TEST_CASE("what is not a whole dump is refused by name") {
  CHECK_THROWS_WITH(parse_hex_dump("80 0g", WordOrder::guess), "'0g' is not hex");
  CHECK_THROWS_WITH(parse_hex_dump("80 000", WordOrder::guess), Catch::Contains("odd number"));
  CHECK_THROWS_WITH(parse_hex_dump("80 00\n*\n", WordOrder::guess), Catch::Contains("repeated"));
  CHECK_THROWS_WITH(parse_hex_dump(" \n", WordOrder::guess), "there is no hex to decode");
}

}  // namespace
}  // namespace hcasim::tools
