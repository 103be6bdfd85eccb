#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tools/calibrate/measurement.h"

// What perftest prints above its table, and the command that ran it. Lines are plain_lines().
namespace hcasim::tools::calibrate {

// What the model has no counterpart of, and the line that shows it.
struct Obstacle {
  std::uint32_t line = 0;
  std::string cause;
};

struct RunHeader {
  void object(std::uint32_t line, std::string cause) {
    if (!obstacle) obstacle = Obstacle{line, std::move(cause)};
  }
  // Only a client prints a TX depth, in the versions that print these lines at all.
  bool is_server() const { return awaited_client || (!link_type.empty() && !trial.tx_depth); }

  std::optional<scenarios::PerftestKind> test;
  Trial trial;  // but for its test and size
  std::string device;
  std::string link_type;
  std::optional<std::uint32_t> outstanding_reads;
  std::string local_lid;
  bool has_title = false;
  bool awaited_client = false;
  std::optional<Obstacle> obstacle;
};

// Each gives the start of a new run's header, if the line is of its kind.
std::optional<RunHeader> read_command(std::string_view line, std::uint32_t number);
std::optional<RunHeader> read_title(std::string_view line, std::uint32_t number);

// False if the line holds no setting.
bool read_settings(std::string_view line, std::uint32_t number, RunHeader& header);

}  // namespace hcasim::tools::calibrate
