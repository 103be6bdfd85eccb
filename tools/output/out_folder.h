#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

// What lies where in --out, and how an earlier run's files leave it. Whatever else a user keeps
// there stays. These functions throw UsageError or std::system_error.
namespace hcasim::tools {

inline constexpr std::string_view capture_name = "wire.pcap";
inline constexpr std::string_view vcd_name = "signals.vcd";
inline constexpr std::string_view timeline_name = "timeline.json";
inline constexpr std::string_view requests_name = "requests.csv";
inline constexpr std::string_view console_name = "console.log";

std::filesystem::path point_folder(const std::filesystem::path& folder, std::size_t point);

// For a scenario's folder, which must not take the name of a file that a run writes.
std::filesystem::path avoid_reserved_names(const std::filesystem::path& folder);

// Whether a run would write one of its reports over `file`.
bool is_report_in(const std::filesystem::path& folder, const std::filesystem::path& file);

// Whether a relative path stays inside the folder that it starts from.
bool stays_inside(const std::filesystem::path& path);

// Call it first, so that a long run does not end with nowhere to write.
void make_out_folder(const std::filesystem::path& folder);

// Whether to keep the captures and traces of a point of a scenario, each given by its index.
using KeepsPoint = std::function<bool(std::size_t scenario, std::size_t point)>;

// Makes the scenarios' `folders`, which are relative to `out`, and removes the reports, captures
// and traces of earlier runs, also those of scenarios that this run lacks.
void clear_out_folder(const std::filesystem::path& out,
                      const std::vector<std::filesystem::path>& folders, const KeepsPoint& keeps);

// Makes and clears the folder of a run that has no scenarios.
void prepare_out_folder(const std::filesystem::path& folder);

// Drafts too, and the point's folder if that leaves it empty. It does not throw.
void remove_point_files(const std::filesystem::path& folder, std::size_t point);

}  // namespace hcasim::tools
