#include "tools/calibrate/readings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "scenarios/engine/load/error.h"
#include "sim/units.h"
#include "tools/calibrate/key_costs.h"
#include "tools/calibrate/paste.h"
#include "tools/calibrate/perftest_header.h"
#include "tools/calibrate/perftest_table.h"

namespace hcasim::tools::calibrate {
namespace {

using scenarios::PerftestKind;

// As many as the perftest workload keeps in flight.
std::uint32_t modelled_reads(presets::Family family) {
  return family == presets::Family::tavor || family == presets::Family::arbel ? 4 : 16;
}

// Why the card's model cannot repeat a run; empty if it can.
std::string misfit(const RunHeader& header, const TableLayout& table, const presets::Preset& card) {
  if (std::string cause = table.objection(); !cause.empty()) return cause;
  if (!header.test) return "nothing names its test: keep the title that perftest prints above it";
  if (measures_bandwidth(*header.test) != table.is_bandwidth()) {
    return fmt::format("its columns are not those of {}", sim::name_of(*header.test));
  }
  if (header.trial.post_list == 0U) return "the length of its post list is not shown";
  const bool on_infiniband = header.link_type == "ib" || header.link_type == "infiniband";
  if (!header.link_type.empty() && !on_infiniband && !header.link_type.starts_with("eth")) {
    return fmt::format("its link type, {}, is neither IB nor Ethernet",
                       scenarios::quote(header.link_type));
  }
  if (!header.link_type.empty() && on_infiniband == card.abilities.is_iwarp()) {
    return fmt::format("it ran on {0}, and the {1} is not modelled on {0}",
                       on_infiniband ? "InfiniBand" : "Ethernet", card.name);
  }
  const std::uint32_t reads = modelled_reads(card.family);
  if (header.test == PerftestKind::read_bw && header.outstanding_reads.value_or(reads) != reads) {
    return fmt::format("it has {} reads outstanding, and the model {}", *header.outstanding_reads,
                       reads);
  }
  return {};
}

// Follows a file through its runs, each a header and a table, among whatever else it holds.
class RunReader {
 public:
  RunReader(const std::string& source, const presets::Preset& card, Readings& readings)
      : source_{source}, card_{card}, readings_{readings} {}

  void read(std::string_view line, std::uint32_t number) {
    number_ = number;
    if (table_ && table_->is_row(line)) return take_row(line);
    if (auto table = TableLayout::of_heading(line)) return take_heading(std::move(*table));
    if (table_ && rows_ == 0 && table_->continue_heading(line)) return;
    if (auto title = read_title(line, number)) return take_title(std::move(*title));
    if (auto command = read_command(line, number)) return take_command(std::move(*command), line);
    if (line.starts_with("#, ")) heading_repeats_ = true;
    take_settings(line);
  }

  void end_run() {
    if (table_ && rows_ == 0) remark(heading_line_, "no row follows this heading");
  }

  bool saw_table() const { return saw_table_; }

 private:
  void begin_run(RunHeader header) {
    end_run();
    header_ = std::move(header);
    table_.reset();
    rows_ = 0;
    heading_repeats_ = false;
    command_line_with_options_ = 0;
  }

  void take_command(RunHeader command, std::string_view line) {
    begin_run(std::move(command));
    if (has_telling_options(line)) command_line_with_options_ = number_;
  }

  // Options that change what is measured. Lines have lost their case, so -Q is -q too.
  static bool has_telling_options(std::string_view line) {
    return std::ranges::any_of(words_of(line), [](std::string_view word) {
      if (word.size() < 2 || word[0] != '-') return false;
      return word[1] == '-' ? word != "--all" && word != "--report_gbits"
                            : word.find_first_of("bcegilmoqt") != std::string_view::npos &&
                                  !word.starts_with("-d");
    });
  }

  // What came just before a title is of the same run.
  void take_title(RunHeader title) {
    if (!header_.has_title && rows_ == 0) {
      title.awaited_client = header_.awaited_client;
      const bool same_run = !header_.test || header_.test == title.test;
      if (same_run && !title.obstacle) title.obstacle = header_.obstacle;
    }
    begin_run(std::move(title));
  }

  // Settings after a table are those of the next run.
  void take_settings(std::string_view line) {
    if (rows_ == 0) {
      read_settings(line, number_, header_);
    } else if (RunHeader next; read_settings(line, number_, next)) {
      begin_run(std::move(next));
    }
  }

  // A table must not borrow the header of the one before it, but a histogram (-H) repeats the
  // heading for each row.
  void take_heading(TableLayout table) {
    saw_table_ = true;
    if (table.heading_holds_rows()) {
      begin_run({});
      return remark(number_,
                    "this run is left out: its heading and rows are on one line; "
                    "paste it again with its line breaks");
    }
    if (rows_ > 0 && !heading_repeats_) begin_run({});
    heading_repeats_ = false;
    table_ = std::move(table);
    heading_line_ = number_;
  }

  void judge_run() {
    if (std::string cause = misfit(header_, *table_, card_); !cause.empty()) {
      header_.object(heading_line_, std::move(cause));
    }
    if (!header_.trial.mtu && command_line_with_options_ != 0) {
      header_.object(command_line_with_options_,
                     "its command has options, and the header that shows their effect is cut");
    }
    if (header_.obstacle) {
      return remark(header_.obstacle->line, "this run is left out: " + header_.obstacle->cause);
    }
    if (!header_.trial.mtu) {
      remark(heading_line_, "no MTU is shown: taking 2048, and perftest's other defaults");
    }
    if (header_.device.starts_with("mlx") && !header_.device.starts_with(card_.device_prefix)) {
      remark(heading_line_, fmt::format("{} is not the name of a {}",
                                        scenarios::quote(header_.device), card_.name));
    }
  }

  void take_row(std::string_view line) {
    if (rows_++ == 0) judge_run();
    if (header_.obstacle) return;
    try {
      const TableRow row = table_->read_row(line);
      readings_.rows.push_back(
          {{source_, number_}, trial_of(row), row.iterations, row.value, header_.is_server()});
    } catch (const sim::BadValue& error) {
      remark(number_, fmt::format("this row is left out: {}", error.what()));
    }
  }

  // A latency test has one request in flight, whatever depths it prints.
  Trial trial_of(const TableRow& row) const {
    Trial trial = header_.trial;
    if (!table_->is_bandwidth()) trial = {.mtu = trial.mtu, .inline_size = trial.inline_size};
    trial.test = header_.test.value();
    trial.size = row.size;
    return trial;
  }

  void remark(std::uint32_t line, std::string_view text) {
    readings_.remark({source_, line}, text);
  }

  const std::string& source_;
  const presets::Preset& card_;
  Readings& readings_;
  std::uint32_t number_ = 0;
  bool saw_table_ = false;

  RunHeader header_;
  std::optional<TableLayout> table_;
  std::uint32_t heading_line_ = 0;
  std::uint32_t command_line_with_options_ = 0;
  std::size_t rows_ = 0;
  bool heading_repeats_ = false;
};

// What both ends of a run print alike.
auto shared_by_ends(const Trial& trial) { return std::tuple{trial.test, trial.mtu, trial.size}; }

// Only the server shows the depth of its receive queue.
void drop_server_copies(std::vector<Measurement>& rows) {
  std::map<decltype(shared_by_ends({})), std::vector<Measurement*>> clients;
  for (Measurement& row : rows) {
    if (!row.from_server) clients[shared_by_ends(row.trial)].push_back(&row);
  }
  for (const Measurement& row : rows) {
    const auto found = clients.find(shared_by_ends(row.trial));
    if (!row.from_server || found == clients.end()) continue;
    for (Measurement* client : found->second) client->trial.rx_depth = row.trial.rx_depth;
    found->second.clear();
  }
  std::erase_if(rows, [&](const Measurement& row) {
    return row.from_server && clients.contains(shared_by_ends(row.trial));
  });
}

}  // namespace

void Readings::remark(const scenarios::Location& location, std::string_view text) {
  const std::string line = location.line > 0 ? fmt::format(":{}", location.line) : "";
  remarks.push_back(fmt::format("{}{}: {}", location.source, line, text));
}

void read_output(std::string_view bytes, const std::string& source, const presets::Preset& card,
                 Readings& readings) {
  const std::vector<std::string> lines = plain_lines(bytes);
  RunReader reader{source, card, readings};
  for (std::uint32_t index = 0; index < lines.size(); ++index) reader.read(lines[index], index + 1);
  reader.end_run();
  const bool has_key_costs = read_key_costs(lines, source, card, readings);
  if (!reader.saw_table() && !has_key_costs) {
    readings.remark({source}, "it holds no table of perftest's, which starts '#bytes #iterations'");
  }
}

std::vector<Measurement> merge_repeats(std::vector<Measurement> rows) {
  drop_server_copies(rows);
  std::map<Trial, std::vector<Measurement>> repeats;
  for (Measurement& row : rows) repeats[row.trial].push_back(std::move(row));
  std::vector<Measurement> merged;
  for (auto& entry : repeats) {
    std::vector<Measurement>& same = entry.second;
    merged.push_back(same.front());
    std::ranges::sort(same, {}, &Measurement::value);
    merged.back().value = (same[(same.size() - 1) / 2].value + same[same.size() / 2].value) / 2;
  }
  return merged;
}

}  // namespace hcasim::tools::calibrate
