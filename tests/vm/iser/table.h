#pragma once

#include <boost/algorithm/string/split.hpp>
#include <catch2/catch.hpp>
#include <istream>
#include <map>
#include <string>
#include <vector>

namespace hcasim::test::iser {

using Row = std::map<std::string, std::string>;  // by the column's heading

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  if (!text.empty()) boost::split(parts, text, [=](char letter) { return letter == separator; });
  return parts;
}

// Comma-separated text that starts with its headings, and has no quotes.
inline std::vector<Row> read_table(std::istream& text) {
  std::string line;
  REQUIRE(std::getline(text, line));
  const std::vector<std::string> headings = split(line, ',');
  std::vector<Row> rows;
  while (std::getline(text, line)) {
    const std::vector<std::string> cells = split(line, ',');
    if (cells.size() != headings.size()) FAIL("a row does not fit the headings: " << line);
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) row[headings[i]] = cells[i];
  }
  return rows;
}

}  // namespace hcasim::test::iser
