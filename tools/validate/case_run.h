// One run of the cases program, in a simulator of its own.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/engine/results.h"

namespace hcasim::tools {

struct ListedCase {
  std::string name;
  std::string mode;
  std::string summary;
};

// What the cases say of a fault, where the checker would give a Finding.
struct Symptom {
  std::string rule;
  std::string message;
  std::uint64_t count = 1;
};

struct CaseOutcome {
  ListedCase listed;
  std::vector<checker::Finding> findings;
  std::vector<Symptom> symptoms;      // of rules that the checker has not reported
  std::vector<std::string> failures;  // hcasim's own
  std::vector<std::string> output;    // whatever else was printed
  std::uint64_t requests = 0;
  std::uint64_t completions = 0;
};

struct CaseListing {
  std::filesystem::path provider;
  std::vector<ListedCase> cases;
  std::vector<std::string> lacking;  // those that the card has no means to run
};

class CaseRunner {
 public:
  // Throws UsageError if the folder has no provider, or the cases program is missing.
  CaseRunner(std::string device, const std::optional<std::string>& libdir, std::uint32_t seed);

  // Throws UsageError if the provider cannot open the card, or is not the one that was asked for.
  CaseListing list() const;
  std::vector<CaseOutcome> run(const std::vector<ListedCase>& cases, unsigned jobs) const;

 private:
  scenarios::PointResult host(const ListedCase& listed) const;
  void choose_libraries() const;

  std::string device_;
  std::uint32_t seed_;
  std::filesystem::path program_;
  std::optional<std::filesystem::path> libdir_;
  std::vector<std::string> providers_;  // in libdir_, as RDMAV_DRIVERS names them
};

}  // namespace hcasim::tools
