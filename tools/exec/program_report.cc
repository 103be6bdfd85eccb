#include "tools/exec/program_report.h"

#include "sim/bytes.h"
#include "tools/exec/status.h"
#include "tools/output/out_folder.h"
#include "tools/output/write_reports.h"
#include "tools/report/results_json.h"

namespace hcasim::tools {

ProgramReport::ProgramReport(const ReportOptions& options) : options_{options}, printer_{options} {
  if (!options.pcap) return;
  capture_.emplace(point_folder(options.out.value(), 0) / capture_name,
                   Draft::Folder::made_if_needed);
}

std::optional<std::filesystem::path> ProgramReport::capture_path() const {
  if (!capture_) return std::nullopt;
  return capture_->path();
}

std::function<void(const std::string&)> ProgramReport::explainer() const {
  if (options_.quiet) return {};
  return tell_user;
}

scenarios::PointResult ProgramReport::collect(
    const std::function<scenarios::PointResult()>& finish) {
  scenarios::PointResult result;
  try {
    result = finish();
    if (capture_) capture_->commit();
  } catch (const std::system_error& error) {
    if (!capture_) throw;
    throw std::runtime_error{capture_->with_real_name(error.what())};
  }
  if (!options_.quiet) {
    for (const std::string& note : result.notes) tell_user(note);
  }
  return result;
}

int ProgramReport::conclude(const std::filesystem::path& program, scenarios::PointResult result,
                            int status) {
  if (!printer_.conclude(result) && status == 0) status = raw(ExecStatus::findings);
  if (options_.out) {
    const std::string name = program.filename();
    write_reports(*options_.out, program_results_json(name, result, status, options_.allow),
                  program_sheet(name, result, status));
  }
  return status;
}

}  // namespace hcasim::tools
