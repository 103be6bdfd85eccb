#pragma once

#include <optional>
#include <string>
#include <vector>

namespace hcasim::tools {

// The command line of `hcasim run`.
struct RunArguments {
  std::vector<std::string> inputs;
  std::vector<std::string> assignments;  // KEY=VALUE
  std::optional<std::string> out;
  std::optional<std::string> seed;
  std::optional<unsigned> jobs;
  bool every_cycle = false;
  bool no_check = false;
  bool sensitivity = false;
  std::optional<std::string> timeout;
  std::optional<std::string> stall_limit;
  std::optional<std::string> baseline;
  bool update_baseline = false;  // only with `baseline`

  // Only with `out`.
  bool pcap = false;
  bool vcd = false;
  bool timeline = false;
  std::optional<std::string> trace_window;  // FROM..TO
  bool resume = false;
  std::optional<std::string> shard;  // I/N
  bool slurm = false;

  // Only with `slurm`.
  std::optional<std::string> shards;
  std::optional<std::string> retries;
  std::vector<std::string> sbatch;
};

}  // namespace hcasim::tools
