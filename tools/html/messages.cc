#include "tools/html/messages.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <functional>
#include <map>

#include "tools/report/rule_names.h"
#include "tools/report/wrap.h"

namespace hcasim::tools::html {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t most_messages = 40;  // in a section
constexpr std::size_t longest_message = 4000;
constexpr std::size_t longest_line = 240;
constexpr std::size_t most_rows_named = 12;

bool has_failed(const Sheet::Row& row) { return !row.failures.empty(); }
bool has_drifted(const Sheet::Row& row) { return !row.drift.empty(); }

bool is_finding(const Sheet::Row& row, const std::string& note) {
  return std::ranges::count(row.rules, note.substr(0, note.find(':'))) != 0;
}

Texts notes_of(const Sheet::Row& row, bool findings) {
  Texts notes = row.notes;
  std::erase_if(notes, [&](const std::string& note) { return is_finding(row, note) != findings; });
  return notes;
}

// A text, and the rows that have it.
struct Shared {
  std::string text;
  std::vector<std::size_t> rows;
};

std::vector<Shared> shared_texts(const Sheet& sheet,
                                 const std::function<Texts(const Sheet::Row&)>& texts_of) {
  std::vector<Shared> all;
  std::map<std::string, std::size_t> positions;
  for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
    for (const std::string& text : texts_of(sheet.rows[row])) {
      const auto [found, is_new] = positions.emplace(text, all.size());
      if (is_new) all.push_back({text});
      std::vector<std::size_t>& rows = all[found->second].rows;
      if (rows.empty() || rows.back() != row) rows.push_back(row);
    }
  }
  return all;
}

// "At point 3 (workload.queue_depth=32), and at 5 and 7"
Html whereabouts(const Sheet& sheet, const std::vector<std::size_t>& rows, std::string_view noun) {
  if (sheet.rows.size() == 1) return {};
  if (rows.size() == sheet.rows.size()) return markup("In every {}", noun);
  std::vector<Html> others;
  for (std::size_t index = 1; index < std::min(rows.size(), most_rows_named); ++index) {
    others.push_back(markup("{}", rows[index]));
  }
  if (rows.size() > most_rows_named)
    others.push_back(markup("{} more", rows.size() - most_rows_named));
  return markup("In {} {} ({}){}{}", noun, rows.front(),
                shorten(sheet.rows[rows.front()].label, longest_line),
                others.empty() ? "" : ", and in ", listed(others));
}

Html message_boxes(const Sheet& sheet, const std::vector<Shared>& all, std::string_view noun,
                   std::string_view style) {
  Html boxes;
  for (std::size_t index = 0; index < std::min(all.size(), most_messages); ++index) {
    boxes += markup("<div class='message {}'>{}<pre>{}</pre></div>\n", style,
                    aside(whereabouts(sheet, all[index].rows, noun)),
                    shorten(all[index].text, longest_message));
  }
  if (all.size() <= most_messages) return boxes;
  return boxes + aside(markup("And {} more, which junit.xml has.", all.size() - most_messages));
}

Html alarm(const Html& what, std::string_view url, const std::string& reason) {
  return markup("<p><a class='alarm' href='{}'>{}</a>: {}</p>\n", url, what,
                shorten(reason.substr(0, reason.find('\n')), longest_line));
}

// The latency or throughput that moved, rather than a count that follows from it, and the stage
// that moved furthest, which is listed first.
std::string gist_of_drift(const Texts& lines) {
  const auto is_headline = [](const std::string& line) {
    return line.starts_with("latency_") || line.starts_with("iops") ||
           line.starts_with("bandwidth_");
  };
  const auto is_stage = [](const std::string& line) { return line.starts_with("stage "); };
  const auto headline = std::ranges::find_if(lines, is_headline);
  const auto stage = std::ranges::find_if(lines, is_stage);
  const std::string& first = headline == lines.end() ? lines.front() : *headline;
  return stage == lines.end() || *stage == first ? first : first + "; " + *stage;
}

std::string_view meaning_of_rule(std::string_view name) {
  const std::vector<RuleText> rules = all_rules();
  const auto rule = std::ranges::find(rules, name, &RuleText::name);
  return rule == rules.end() ? std::string_view{} : rule->meaning;
}

Html share_of_rows(const Sheet& sheet, bool (*is_counted)(const Sheet::Row&),
                   std::string_view noun) {
  if (sheet.rows.size() == 1) return markup("The {}", noun == "point" ? "run" : noun);
  return markup("{} of {}", std::ranges::count_if(sheet.rows, is_counted),
                how_many(sheet.rows.size(), noun));
}

}  // namespace

bool is_clean(const Sheet& sheet) {
  return std::ranges::none_of(sheet.rows, has_failed) &&
         std::ranges::none_of(sheet.rows, has_drifted) && sheet.missing.empty();
}

Html troubles(const Sheet& sheet, std::string_view noun, const std::string& page) {
  Html all;
  if (const auto first = std::ranges::find_if(sheet.rows, has_failed); first != sheet.rows.end()) {
    all += alarm(markup("{} failed", share_of_rows(sheet, has_failed, noun)), page + "#failures",
                 first->failures.front());
  }
  if (const auto first = std::ranges::find_if(sheet.rows, has_drifted); first != sheet.rows.end()) {
    all += alarm(markup("{} differed from the baseline", share_of_rows(sheet, has_drifted, noun)),
                 page + "#baseline", gist_of_drift(first->drift));
  }
  if (!sheet.missing.empty()) {
    all += alarm(markup("This run lacks {} of the baseline", how_many(sheet.missing.size(), noun)),
                 page + "#baseline",
                 sheet.missing.front().scenario + ", " + sheet.missing.front().label);
  }
  return all;
}

Html rules_summary(const Sheet& sheet) {
  std::vector<Html> rules;
  for (const Shared& rule : shared_texts(sheet, &Sheet::Row::rules)) {
    rules.push_back(markup("<code>{}</code>", rule.text));
  }
  if (rules.empty()) return {};
  return paragraph(markup("The checker found <a href='#findings'>{} broken</a>: {}.",
                          how_many(rules.size(), "rule"), listed(rules)));
}

Html failure_list(const Sheet& sheet, std::string_view noun) {
  return message_boxes(sheet, shared_texts(sheet, &Sheet::Row::failures), noun, "grave");
}

Html drift_list(const Sheet& sheet, std::string_view noun) {
  const auto lines_of = [](const Sheet::Row& row) {
    return has_drifted(row) ? Texts{boost::join(row.drift, "\n")} : Texts{};
  };
  const Html moved = message_boxes(sheet, shared_texts(sheet, lines_of), noun, "grave");
  if (sheet.missing.empty()) return moved;
  std::string missing;
  for (const Drift::MissingPoint& point : sheet.missing) {
    missing += "Missing: " + point.scenario + ", " + point.label + "\n";
  }
  return moved + markup("<div class='message grave'><pre>{}</pre></div>\n",
                        shorten(missing, longest_message));
}

Html finding_list(const Sheet& sheet, std::string_view noun) {
  Html rows;
  for (const Shared& broken : shared_texts(sheet, &Sheet::Row::rules)) {
    rows += markup("<tr><td><code>{}</code></td><td class='number'>{}</td><td>{}</td></tr>\n",
                   broken.text, how_many(broken.rows.size(), noun), meaning_of_rule(broken.text));
  }
  if (rows.empty()) return {};
  const auto findings_of = [](const Sheet::Row& row) { return notes_of(row, true); };
  return table(markup("<th>Rule</th><th class='number'>Broken in</th><th>Meaning</th>"), rows) +
         message_boxes(sheet, shared_texts(sheet, findings_of), noun, "");
}

Html note_list(const Sheet& sheet, std::string_view noun) {
  const auto remarks_of = [](const Sheet::Row& row) { return notes_of(row, false); };
  return message_boxes(sheet, shared_texts(sheet, remarks_of), noun, "");
}

}  // namespace hcasim::tools::html
