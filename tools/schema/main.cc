#include <fmt/format.h>

#include "tools/schema/schema.h"

extern "C" int sc_main(int /*argc*/, char** /*argv*/) {
  fmt::print("{}", hcasim::tools::schema::scenario_schema());
  return 0;
}
