#include "tools/baseline/comments.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace hcasim::tools::baseline {
namespace {

using scenarios::Entry;
using scenarios::Value;

using LineMap = std::map<std::size_t, std::size_t>;  // both count from 1

struct Remarks {
  std::string above;  // whole lines
  std::string beside;
};

std::vector<std::string_view> lines_in(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

// With the blanks before it. Empty if there is none.
std::string_view comment_in(std::string_view line) {
  char open_quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    const char before = at == 0 ? ' ' : line[at - 1];
    if (open_quote != 0) {
      if (letter == '\\' && open_quote == '"') ++at;
      if (letter == open_quote) open_quote = 0;
    } else if (letter == '#' && (before == ' ' || before == '\t')) {
      return line.substr(line.substr(0, at).find_last_not_of(" \t") + 1);
    } else if ((letter == '"' || letter == '\'') &&
               std::string_view{" \t{,:'"}.find(before) != std::string_view::npos &&
               line.find(letter, at + 1) != std::string_view::npos) {
      open_quote = letter;
    }
  }
  return {};
}

void match_lines(const Value& from, const Value& to, LineMap& lines) {
  std::map<std::string_view, const Entry*> targets;
  for (const Entry& entry : to.entries) targets[entry.key] = &entry;
  for (const Entry& entry : from.entries) {
    const auto target = targets.find(entry.key);
    if (target == targets.end()) continue;
    lines.emplace(entry.place.line, target->second->place.line);
    match_lines(*entry.value, *target->second->value, lines);
  }
}

// By the line of `to` that they belong with. `end` takes those after the last key.
std::map<std::size_t, Remarks> gather_remarks(const Document& from, const Document& to,
                                              std::size_t end) {
  LineMap targets;
  match_lines(*from.root, *to.root, targets);
  std::map<std::size_t, Remarks> remarks;
  std::string waiting;
  for (std::size_t number = 0; const std::string_view line : lines_in(from.text)) {
    const std::string_view comment = comment_in(line);
    if (const auto target = targets.find(++number); target != targets.end()) {
      remarks[target->second].above += std::exchange(waiting, "");
      remarks[target->second].beside += comment;
    } else if (!comment.empty() || line.find_first_not_of(" \t") == std::string_view::npos) {
      waiting += std::string{comment} + '\n';
    }
  }
  remarks[end].above = waiting;
  return remarks;
}

}  // namespace

std::string with_comments(const Document& from, const Document& to) {
  const std::vector<std::string_view> lines = lines_in(to.text);
  const std::size_t end = lines.size() + 1;
  const std::map<std::size_t, Remarks> remarks = gather_remarks(from, to, end);
  std::string text;
  for (std::size_t number = 0; const std::string_view line : lines) {
    const auto found = remarks.find(++number);
    const Remarks around = found == remarks.end() ? Remarks{} : found->second;
    text += around.above + std::string{line} + around.beside + '\n';
  }
  return text + remarks.at(end).above;
}

}  // namespace hcasim::tools::baseline
