#include <algorithm>
#include <catch2/catch.hpp>
#include <set>

#include "scenarios/engine/grammar/grammar.h"
#include "scenarios/engine/load/text.h"
#include "tests/tools/schema/sites.h"
#include "tools/schema/schema.h"

// The schema is written from the grammar. These hold the committed file to the grammar, and the
// grammar to what the loader does.
namespace hcasim::test {
namespace {

using Catch::Contains;
using Kind = grammar::Shape::Kind;
using WordSet = std::set<std::string>;

template <typename Check>
void for_each_key(Check check) {
  for (const Site& site : all_sites()) {
    for (const grammar::Key& key : site.form.keys) {
      CAPTURE(site.form.name, key.name);
      check(site, key);
    }
  }
}

// Those that the loader offers in place of an unknown one. It lists only a few dozen.
WordSet words_offered(const std::string& message) {
  constexpr std::string_view lead = "valid here: ";
  WordSet words;
  if (message.find(lead) == std::string::npos) return words;
  for (std::size_t start = message.find(lead) + lead.size(); start < message.size();) {
    const std::size_t end = std::min(message.find(", ", start), message.size());
    words.insert(message.substr(start, end - start));
    start = end + 2;
  }
  return words;
}

WordSet set_of(const std::vector<std::string_view>& words) {
  WordSet set;
  for (const std::string_view word : words) set.emplace(word);
  return set;
}

// The loader's words for nonsense say what it took the value for.
std::string complaint_of(const grammar::Shape& shape) {
  switch (shape.kind) {
    case Kind::flag: return "neither true nor false";
    case Kind::count: return "is not a whole number";
    case Kind::size: return shape.power_of_two ? "is not a " : "is not a size";
    case Kind::time: return "is not a time";
    case Kind::real:
    case Kind::fraction: return "is not a number";
    case Kind::choice: return "'zzzzzz'";
    case Kind::device: return "unknown device";
    case Kind::memory_key: return "is named 'zzzzzz'";
    case Kind::steps:
    case Kind::posts:
    case Kind::section: return "expected a ";
    default: return "";
  }
}

bool is_out_of_range(const std::string& message) {
  return std::ranges::any_of(
      WordSet{"is not between", " from ", "is not 256"},
      [&](const auto& words) { return message.find(words) != message.npos; });
}

TEST_CASE("the committed schema is the one that the loader's tables give") {
  INFO("Run tools/schema/run, and commit scenarios/scenario.schema.json");
  const bool up_to_date =
      scenarios::read_bytes("scenarios/scenario.schema.json") == tools::schema::scenario_schema();
  CHECK(up_to_date);
}

TEST_CASE("the loader needs the keys that the grammar calls needed, and no others") {
  for (const Site& site : all_sites()) {
    CAPTURE(site.text());
    CHECK(verdict_on(site.text()) == "accepted");
  }
  for_each_key([](const Site& site, const grammar::Key& key) {
    if (key.needed) CHECK_THAT(verdict_on(site.without(key.name)), Contains("needs the key"));
  });
}

TEST_CASE("the loader allows no key beyond the grammar's") {
  for (const Site& site : all_sites()) {
    const std::string message = verdict_on(site.with("zzzzzz", "1"));
    CAPTURE(site.form.name, message);
    CHECK_THAT(message, Contains("unknown key 'zzzzzz'"));
    const WordSet offered = words_offered(message);
    if (!offered.empty()) CHECK(offered == set_of(site.form.key_names()));
  }
}

TEST_CASE("the loader has the grammar's steps and faults") {
  const std::string nodes = "nodes: {a: {device: arbel}}\n";
  WordSet steps = set_of(grammar::names_of(grammar::posts()));
  steps.merge(set_of(grammar::names_of(grammar::other_steps())));
  CHECK(words_offered(verdict_on(nodes + "script: [zzzzzz: 1]")) == steps);
  CHECK(words_offered(verdict_on(nodes + "faults: [zzzzzz: 1]")) ==
        set_of(grammar::names_of(grammar::faults())));
}

TEST_CASE("the loader reads each key of the grammar, as the kind of value that it says") {
  for_each_key([](const Site& site, const grammar::Key& key) {
    if (key.name == "workload") return;  // It cannot go with the site's script.
    CHECK_THAT(verdict_on(site.with(key.name, "[[1]]")),
               !Catch::Equals("accepted") && !Contains("unknown key"));
    CHECK_THAT(verdict_on(site.with(key.name, "zzzzzz")), Contains(complaint_of(key.shape)));
  });
}

TEST_CASE("the loader takes a list just where the grammar has one") {
  for_each_key([](const Site& site, const grammar::Key& key) {
    if (key.shape.kind != Kind::choice && key.shape.kind != Kind::name) return;
    const std::string message = verdict_on(site.with(key.name, "[zzzzzz]"));
    CAPTURE(message);
    CHECK((message.find("but found a list") == std::string::npos) == key.shape.several);
  });
}

TEST_CASE("the loader knows the words of each choice, and takes no others") {
  for_each_key([](const Site& site, const grammar::Key& key) {
    if (key.shape.kind != Kind::choice) return;
    for (const std::string& word : key.shape.words) {
      CHECK_THAT(verdict_on(site.with(key.name, std::string{key.shape.prefix} + word)),
                 !Contains("unknown value") && !Contains("' is not "));
    }
    WordSet others = words_offered(verdict_on(site.with(key.name, "zzzzzz")));
    for (const std::string& word : key.shape.words) others.erase(word);
    for (const std::string prefix : {"ibv_", "ibv_wc_", "ibv_event_", "ibv_access_"}) {
      if (prefix != key.shape.prefix) others.insert(prefix + key.shape.words.front());
    }
    for (const std::string& word : others) {
      CAPTURE(word);
      CHECK(verdict_on(site.with(key.name, word)) != "accepted");
    }
  });
}

TEST_CASE("the loader has the grammar's bounds") {
  for_each_key([](const Site& site, const grammar::Key& key) {
    const grammar::Shape& shape = key.shape;
    if (shape.kind != Kind::count && shape.kind != Kind::size) return;
    const auto refuses = [&](std::uint64_t value) {
      return is_out_of_range(verdict_on(site.with(key.name, std::to_string(value))));
    };
    CHECK_FALSE(refuses(shape.min));
    if (shape.min > 0) CHECK(refuses(shape.min - 1));
    if (shape.max) CHECK(refuses(*shape.max + 1));
    if (shape.max && shape.power_of_two) CHECK(refuses(*shape.max * 2));
  });
}

}  // namespace
}  // namespace hcasim::test
