// This program is built with AddressSanitizer, and needs no option to run.
#include "tests/driver_shim/hosting/process/support.h"

namespace hcasim::test {
namespace {

TEST_CASE_METHOD(Hosts, "the sanitizer takes no doorbell for a fault") {
  ring_every_doorbell(*this);
}

TEST_CASE_METHOD(Hosts, "the sanitizer still finds an overflow") {
  constexpr int sanitizer_status = 1;
  CHECK(status_of([] {
          close(STDERR_FILENO);
          Bytes bytes(8);
          const volatile std::uint8_t* volatile start = bytes.data();
          return start[8] == 0 ? 2 : 3;
        }) == sanitizer_status);
}

}  // namespace
}  // namespace hcasim::test
