#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "driver_shim/checker/card_side/request_log.h"
#include "scenarios/engine/guest_system.h"
#include "tools/exec/program_report.h"
#include "tools/vm/guest_run.h"
#include "tools/vm/vm.h"

namespace hcasim::tools::vm {

inline constexpr const char* function_not_time =
    "a guest checks function, not time: its clocks are not the cards'";

// What `hcasim vm` says of the cards: all that `exec` does, and the requests that they were given.
class CardReport {
 public:
  explicit CardReport(const VmArguments& arguments);

  scenarios::GuestOptions system_options() const;
  // The system must have been made with those options. It must not run once the report is gone.
  void watch(scenarios::GuestSystem& system, const scenarios::Scenario& scenario);
  // Once the guest has ended. Gives the status to exit with.
  int conclude(scenarios::GuestSystem& system, const GuestEnd& end,
               const std::vector<std::string>& kernel_warnings);

 private:
  void write_requests();

  const VmArguments& arguments_;
  ProgramReport report_;
  std::optional<Draft> request_file_;
  std::string unwritten_rows_;
  std::list<checker::RequestLog> request_logs_;
};

}  // namespace hcasim::tools::vm
