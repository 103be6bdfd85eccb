#include "tools/vm/report.h"

#include <fmt/format.h>

#include <utility>

#include "driver_shim/hosting/qemu/bridge.h"
#include "scenarios/engine/scenario.h"
#include "tools/output/out_folder.h"

namespace hcasim::tools::vm {
namespace {

constexpr std::size_t request_batch_bytes = 64 * KiB;

}  // namespace

CardReport::CardReport(const VmArguments& arguments)
    : arguments_{arguments}, report_{arguments.report} {
  if (!arguments.report.out) return;
  request_file_.emplace(point_folder(*arguments.report.out, 0) / requests_name,
                        Draft::Folder::made_if_needed);
  unwritten_rows_ = fmt::format("{}\n", checker::request_csv_header);
}

scenarios::GuestOptions CardReport::system_options() const {
  return {.pcap = report_.capture_path(), .explain = report_.explainer()};
}

// Rows are written between steps, where a full disk can end the run in good order.
void CardReport::watch(scenarios::GuestSystem& system, const scenarios::Scenario& scenario) {
  system.bridge().on_step([this, &system] {
    report_.print_new(system.findings());
    if (unwritten_rows_.size() >= request_batch_bytes) write_requests();
  });
  if (!request_file_) return;
  for (std::size_t node = 0; node < scenario.nodes.size(); ++node) {
    request_logs_.emplace_back(scenario.nodes[node].name, system.engine(node),
                               [this](const checker::PostedRequest& request) {
                                 unwritten_rows_ += csv_row(request) + '\n';
                               });
  }
}

void CardReport::write_requests() { request_file_->write(std::exchange(unwritten_rows_, {})); }

int CardReport::conclude(scenarios::GuestSystem& system, const GuestEnd& end,
                         const std::vector<std::string>& kernel_warnings) {
  scenarios::PointResult result = report_.collect([&] { return system.finish(); });
  if (request_file_) {
    write_requests();
    request_file_->commit();
  }
  result.notes.emplace_back(function_not_time);
  if (end.failure) result.failures.push_back(*end.failure);
  for (const std::string& warning : kernel_warnings) {
    if (warning == end.failure) continue;
    (arguments_.report.strict ? result.failures : result.notes).push_back(warning);
  }
  return report_.conclude(arguments_.program.front(), std::move(result), end.status);
}

}  // namespace hcasim::tools::vm
