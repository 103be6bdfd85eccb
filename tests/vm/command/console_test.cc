// What is picked out of the guest kernel's console.
#include "tools/vm/console.h"

#include <catch2/catch.hpp>

namespace hcasim::tools::vm {
namespace {

using Lines = std::vector<std::string>;

Console console_of(const Lines& lines) {
  Console console;
  for (const std::string& line : lines) console.take(line);
  return console;
}

TEST_CASE("each kind of report is a warning, with or without a time stamp") {
  const std::string stamp = GENERATE("", "[   12.000001] ", "[   12.000001][   T93] ");
  const std::string message =
      GENERATE("WARNING: CPU: 0 PID: 93 at drivers/infiniband/core/cq.c:319 ib_free_cq+0x10/0x20",
               "BUG: sleeping function called from invalid context at mm/slab.h:1",
               "BUG kmalloc-64 (Not tainted): Poison overwritten",
               "general protection fault, probably for non-canonical address 0xdead: 0000 [#1]",
               "kernel BUG at lib/list_debug.c:30!", "UBSAN: shift-out-of-bounds in qp.c:1:1",
               "watchdog: BUG: soft lockup - CPU#0 stuck for 22s! [rmmod:93]",
               "INFO: task rmmod:93 blocked for more than 120 seconds.");
  CHECK(console_of({stamp + message}).warnings() == Lines{message});
}

TEST_CASE("a message that only mentions a warning is none") {
  const Console console =
      console_of({"", "[", "[ 0.1]", "[ 0.1] Spectre V2 : WARNING: no retpoline",
                  "[ 0.2] mlx4_core 0000:00:10.0: DEBUG: reset"});
  CHECK(console.warnings().empty());
  CHECK_FALSE(console.panic());
}

TEST_CASE("an oops counts once, and the first report is kept whole") {
  const Lines oops{"[ 1.0] BUG: kernel NULL pointer dereference, address: 0000000000000008",
                   "[ 1.1] Oops: 0000 [#1] PREEMPT SMP NOPTI", "[ 1.2]  <TASK>",
                   "[ 1.3]  mlx4_ib_poll_cq+0x1/0x2", "[ 1.4]  </TASK>"};
  Console console = console_of(oops);
  console.take("[ 2.0] something else");
  console.take("[ 3.0] WARNING: another");
  CHECK(console.warnings() == Lines{oops.front().substr(7), "WARNING: another"});
  CHECK(console.first_warning() == oops);
}

TEST_CASE("a panic gives its reason") {
  CHECK(console_of({"[ 1.0] Kernel panic - not syncing: Fatal exception"}).panic() ==
        "Fatal exception");
}

TEST_CASE("a flood of messages takes bounded room") {
  Console console;
  for (int count = 0; count < 10000; ++count) console.take("WARNING: " + std::to_string(count));
  CHECK(console.warnings().size() == Console::max_warnings);
  CHECK(console.tail().size() == Console::tail_lines);
  CHECK(console.tail().back() == "WARNING: 9999");
}

}  // namespace
}  // namespace hcasim::tools::vm
