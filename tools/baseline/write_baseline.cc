#include "tools/baseline/write_baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "sim/units.h"
#include "tools/report/figures.h"
#include "tools/report/valid_text.h"

namespace hcasim::tools::baseline {
namespace {

// JSON's strings are also YAML's.
std::string in_quotes(std::string_view bytes) {
  std::string text = valid_text(bytes);
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "\"", "\\\"");
  boost::replace_all(text, "\n", "\\n");
  boost::replace_all(text, "\t", "\\t");
  boost::replace_all(text, "\ufeff", "\\ufeff");
  return '"' + text + '"';
}

bool is_plain_yaml(const std::string& text) {
  const auto is_alphanumeric = [](unsigned char byte) { return std::isalnum(byte) != 0; };
  const auto is_harmless = [&](char byte) {
    return is_alphanumeric(byte) || std::string_view{"_-+./=,%() "}.find(byte) != std::string::npos;
  };
  return !text.empty() && (is_alphanumeric(text.front()) || text.front() == '(') &&
         text.back() != ' ' && sim::lower_case(text) != "null" &&
         std::ranges::all_of(text, is_harmless);
}

// Nested maps, in either syntax.
class MapWriter {
 public:
  explicit MapWriter(Syntax syntax) : is_json_{syntax == Syntax::json} {}

  void add(const std::string& key, const std::string& value) {
    start_entry(key);
    text_ += ' ' + scalar(value);
  }

  void add_on_one_line(const std::string& key, const std::vector<NamedText>& map) {
    std::vector<std::string> parts;
    for (const NamedText& part : map) parts.push_back(word(part.name) + ": " + scalar(part.text));
    start_entry(key);
    text_ += fmt::format(" {{{}}}", fmt::join(parts, ", "));
  }

  void add_map(const std::string& key, const std::vector<NamedText>& map) {
    open(key);
    for (const NamedText& part : map) add(part.name, part.text);
    close();
  }

  void open(const std::string& key) {
    start_entry(key);
    if (is_json_) text_ += " {";
    ++depth_;
    is_first_ = true;
  }

  void close() {
    --depth_;
    if (is_json_ && !is_first_) start_line();
    if (is_json_) text_ += '}';
    is_first_ = false;
  }

  std::string text() const { return is_json_ ? '{' + text_ + "\n}\n" : text_.substr(1) + '\n'; }

 private:
  void start_line() { text_ += '\n' + std::string(2 * (depth_ + (is_json_ ? 1 : 0)), ' '); }

  void start_entry(const std::string& key) {
    if (is_json_ && !is_first_) text_ += ',';
    start_line();
    text_ += word(key) + ':';
    is_first_ = false;
  }

  std::string word(const std::string& text) const {
    return !is_json_ && is_plain_yaml(text) ? text : in_quotes(text);
  }

  // JSON has only one way to spell a number such as .5 or 007.
  std::string scalar(const std::string& text) const {
    const std::optional<double> number = number_in(text);
    return number && fmt::to_string(*number) == text ? text : word(text);
  }

  bool is_json_;
  std::string text_;
  std::size_t depth_ = 0;
  bool is_first_ = true;  // in the open map
};

}  // namespace

std::string baseline_text(const Baseline& baseline, Syntax syntax) {
  MapWriter writer{syntax};
  writer.add("hcasim", "baseline");
  writer.add("format", std::to_string(format_version));
  writer.open("tolerances");
  for (const Tolerance& tolerance : baseline.tolerances) {
    if (tolerance.is_on_one_line) {
      writer.add_on_one_line(tolerance.pattern, tolerance.bounds);
    } else {
      writer.add_map(tolerance.pattern, tolerance.bounds);
    }
  }
  writer.close();
  writer.open("scenarios");
  for (const auto& [file, record] : baseline.scenarios) {
    writer.open(file);
    writer.add("name", record.name);
    writer.open("points");
    for (const auto& [label, figures] : record.points) writer.add_map(label, figures);
    writer.close();
    writer.close();
  }
  writer.close();
  return writer.text();
}

}  // namespace hcasim::tools::baseline
