// The commands explain and decode.
#include <catch2/catch.hpp>

#include "tests/tools/workspace.h"

namespace hcasim::test {
namespace {

TEST_CASE_METHOD(Workspace, "explain tells of one rule or of all, and suggests a name") {
  const Finished one = hcasim({"explain", "wq-overrun"});
  CHECK(one.status == 0);
  CHECK_THAT(one.out, Catch::StartsWith("wq-overrun\n  "));
  CHECK_THAT(hcasim({"explain"}).out, Catch::Contains(one.out) && Catch::Contains("provider-hang"));

  const Finished typo = hcasim({"explain", "wq-overun"});
  CHECK(typo.status == 2);
  CHECK_THAT(typo.err, Catch::Contains("did you mean 'wq-overrun'"));
}

TEST_CASE_METHOD(Workspace, "decode reads a WQE from its arguments or from standard input") {
  const std::string send =
      "0000000a 00000002 0000000c 00000000 00000018 00c0ffee 00007f12 34567890";
  const Finished run = hcasim({"decode", "--device", "connectx3", "send", send});
  CHECK(run.status == 0);
  CHECK_THAT(run.out, Catch::Contains("c0ffee") && Catch::Contains("7f1234567890"));

  write("dump", send);
  CHECK(finish(start({HCASIM_COMMAND, "decode", "--device", "connectx3", "send"}, "dump")).out ==
        run.out);
}

TEST_CASE_METHOD(Workspace, "decode says when it has too few bytes, or too many") {
  const auto decode = [this](std::size_t bytes) {
    return hcasim({"decode", "--device", "tavor", "cqe", std::string(2 * bytes, '1')});
  };
  CHECK_THAT(decode(8).err, Catch::Contains("needs at least 32 bytes, and this is 8"));
  CHECK_THAT(decode(32).out, !Catch::Contains("not decoded"));
  CHECK_THAT(decode(64).out, Catch::Contains("The 32 bytes from +0x20 on were not decoded"));
}

TEST_CASE_METHOD(Workspace, "decode knows every kind on every card, and names what it does not") {
  for (const char* device : {"connectx3", "tavor", "arbel", "x722"}) {
    for (const char* kind : {"send", "recv", "cqe"}) {
      CAPTURE(device, kind);
      const Finished run = hcasim({"decode", "--device", device, kind, std::string(256, '1')});
      CHECK(run.status == 0);
      CHECK_FALSE(run.out.empty());
    }
  }
  const Finished run = hcasim({"decode", "--device", "tavor", "eqe", "00"});
  CHECK(run.status == 2);
  CHECK_THAT(run.err, Catch::Contains("unknown kind 'eqe'"));
}

}  // namespace
}  // namespace hcasim::test
