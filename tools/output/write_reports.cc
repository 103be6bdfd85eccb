#include "tools/output/write_reports.h"

#include "tools/base/atomic_file.h"
#include "tools/html/report_html.h"
#include "tools/report/csv.h"
#include "tools/report/junit.h"
#include "tools/report/results_json.h"

namespace hcasim::tools {
namespace {

void write_data_files(const std::filesystem::path& folder, std::string_view json,
                      const Sheet& sheet) {
  write_atomically(folder / "results.json", json);
  write_atomically(folder / "results.csv", results_csv(sheet));
  write_atomically(folder / "junit.xml", junit_xml(sheet));
}

}  // namespace

void write_reports(const std::filesystem::path& folder, const Outcome& outcome) {
  const Sheet sheet = sheet_of(outcome);
  write_data_files(folder, results_json(outcome), sheet);
  write_atomically(folder / "report.html", report_html(outcome, sheet));
}

void write_reports(const std::filesystem::path& folder, std::string_view json, const Sheet& sheet) {
  write_data_files(folder, json, sheet);
  write_atomically(folder / "report.html", report_html(sheet));
}

}  // namespace hcasim::tools
