#include "tools/report/write_reports.h"

#include "tools/report/atomic_file.h"
#include "tools/report/csv.h"
#include "tools/report/junit.h"
#include "tools/report/results_json.h"

namespace hcasim::tools {

void write_reports(const std::filesystem::path& folder, const Outcome& outcome) {
  write_reports(folder, results_json(outcome), sheet_of(outcome));
}

void write_reports(const std::filesystem::path& folder, std::string_view json, const Sheet& sheet) {
  write_atomically(folder / "results.json", json);
  write_atomically(folder / "results.csv", results_csv(sheet));
  write_atomically(folder / "junit.xml", junit_xml(sheet));
}

}  // namespace hcasim::tools
