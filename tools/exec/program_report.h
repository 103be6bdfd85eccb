#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/base/atomic_file.h"
#include "tools/exec/findings.h"

namespace hcasim::tools {

// Carries out a run's ReportOptions: on standard error as it goes, and under --out at its end.
class ProgramReport {
 public:
  // The options must outlive the report. Their --out folder must have been prepared.
  explicit ProgramReport(const ReportOptions& options);

  // These two are for the system: where to capture packets, and who hears of refused keys.
  std::optional<std::filesystem::path> capture_path() const;
  std::function<void(const std::string&)> explainer() const;

  void print_new(const std::vector<checker::Finding>& findings) { printer_.print_new(findings); }
  // Calls `finish`, which must end the capture. Then keeps that, and prints the result's notes.
  scenarios::PointResult collect(const std::function<scenarios::PointResult()>& finish);
  // Writes the reports. Gives the status to exit with, which --strict may have changed.
  int conclude(const std::filesystem::path& program, scenarios::PointResult result, int status);

 private:
  const ReportOptions& options_;
  FindingPrinter printer_;
  std::optional<Draft> capture_;
};

}  // namespace hcasim::tools
