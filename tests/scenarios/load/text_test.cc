#include <fmt/format.h>

#include <catch2/catch.hpp>

#include "tests/scenarios/load/samples.h"
#include "tests/support/property.h"

namespace hcasim::test {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using namespace std::string_literals;

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t done = 0; done < times; ++done) all += text;
  return all;
}

template <typename Unit>
std::string bytes_of(const std::basic_string<Unit>& units, bool big_endian) {
  std::string bytes;
  for (const Unit unit : units) {
    for (std::size_t place = 0; place < sizeof(Unit); ++place) {
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof(Unit) - 1 - place : place));
    }
  }
  return bytes;
}

#define SAMPLE(prefix) \
  prefix##"nodes:\r\n  h\u00f4te\U0001f680: {device: connectx3}\r\nscript:\r\n  - wait: 1\u00b5s\r\n"

TEST_CASE("every encoding and line end gives the same scenario") {
  const std::vector<std::string> files{
      SAMPLE(),
      "\xef\xbb\xbf"s + SAMPLE(),
      "nodes:\r  h\u00f4te\U0001f680:\t{device: connectx3}\rscript:\r  - wait: 1us",
      bytes_of<char16_t>(SAMPLE(u), false),
      bytes_of<char16_t>(SAMPLE(u), true),
      bytes_of(u"\ufeff"s + SAMPLE(u), false),
      bytes_of(u"\ufeff"s + SAMPLE(u), true),
      bytes_of(U"\ufeff"s + SAMPLE(U), false),
      bytes_of<char32_t>(SAMPLE(U), true),
  };
  for (const std::string& file : files) {
    const scenarios::Scenario scenario = study_of(file).point(0);
    CHECK(scenario.nodes.at(0).name == "h\u00f4te\U0001f680");
    CHECK(to_string(std::get<scenarios::Script>(scenario.workload).steps.at(0).location) ==
          "s.yaml:4:5");
  }
}

TEST_CASE("columns count characters and not bytes") {
  CHECK_THAT(refusal_of("nodes: {\u00e9\u00e9\u00e9: {device: x}}"),
             StartsWith("s.yaml:1:23: device:"));
}

TEST_CASE("a file that is not a scenario says what it is") {
  CHECK_THAT(refusal_of(""), StartsWith("s.yaml:1:1: the file is empty"));
  CHECK_THAT(refusal_of("# nothing\n\n"), StartsWith("s.yaml:1:1: the file is empty"));
  CHECK_THAT(refusal_of("\x7f"
                        "ELF\x02\x01\x01\0\0"s),
             Contains("the file is binary"));
  CHECK_THAT(refusal_of(std::string(64, '\0')), StartsWith("s.yaml:1:1: the file is binary"));
  CHECK_THAT(refusal_of("seed: 1\nname: caf\xe9\n"),
             StartsWith("s.yaml:2:10:") && Contains("UTF-8"));
  CHECK_THAT(refusal_of("- a\n- b"), StartsWith("s.yaml:1:1: this is not a scenario"));
  CHECK_THAT(refusal_of(iser_sample + "---\nseed: 1"),
             StartsWith("s.yaml:4:1: a second YAML document"));
  CHECK(refusal_of("%YAML 1.2\n---\n" + iser_sample + "---\n") == "accepted");
  CHECK_THROWS_WITH(scenarios::load_study("no/such.yaml"),
                    "no/such.yaml: cannot read: No such file or directory");
}

TEST_CASE("broken YAML is explained") {
  CHECK_THAT(refusal_of("nodes:\n\ta: {}\n"), StartsWith("s.yaml:2:1: a tab indents this line"));
  CHECK_THAT(refusal_of("script:\n  \t- wait: 0\n"), StartsWith("s.yaml:2:3: a tab indents"));
  CHECK_THAT(refusal_of("nodes:\n\u00a0 a: {}\n"), StartsWith("s.yaml:2:1: a no-break space"));
  CHECK_THAT(refusal_of("name:\u00a0a\nseed: 1\n"), StartsWith("s.yaml:1:6: a no-break space"));
  CHECK_THAT(refusal_of("seed\u00a0: 1\n"), Contains("unknown key 'seed<no-break space>'"));
  CHECK_THAT(refusal_of("```yaml\nseed: 1\n```\n"), StartsWith("s.yaml:1:1: this is a Markdown"));
  CHECK_THAT(refusal_of("name: a: b\n"), StartsWith("s.yaml:1:8:") && Contains("put quotes"));
  CHECK_THAT(refusal_of("nodes: {a: 1\nseed: 1\n"), Contains("closing '}' is missing"));
  CHECK_THAT(refusal_of("seed: *x\n"), StartsWith("s.yaml:1:7:") && Contains("anchor"));
  CHECK_THAT(refusal_of("nodes: &x {a: *x}\n"),
             StartsWith("s.yaml:1:15: this alias stands inside"));
  CHECK_THAT(refusal_of("nodes: {<<: 1}\n"), StartsWith("s.yaml:1:13: '<<' merges a map"));
  CHECK_THAT(refusal_of(iser_sample + "...\n,"), Contains("unexpected text"));
}

TEST_CASE("nesting is limited however it is written") {
  const std::string too_deep = "nesting is deeper than the limit of 64";
  CHECK_THAT(refusal_of("x: " + repeated("[", 63) + repeated("]", 63)), Contains("unknown key"));
  CHECK_THAT(refusal_of("x: " + repeated("[", 64) + repeated("]", 64)), Contains(too_deep));
  for (const std::string opening : {"[", "{a: ", "- ", "? ", "&a ["}) {
    CHECK_THAT(refusal_of(repeated(opening, 100'000)), Contains(too_deep));
  }
  std::string chain = "a0: &a0 []\n";
  for (int level = 1; level < 70; ++level) {
    chain += fmt::format("a{0}: &a{0} [*a{1}]\n", level, level - 1);
  }
  CHECK_THAT(refusal_of(chain), Contains(too_deep));

  const std::string brackets = repeated("[", 100);
  CHECK(refusal_of(fmt::format("{0}# {1}\nname: '{1}'\ndescription: a{1}", iser_sample,
                               brackets)) == "accepted");
}

TEST_CASE("the other limits are named") {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int level = 1; level < 40; ++level) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  }
  CHECK_THAT(refusal_of(bomb), Contains("more values than the limit of 1000000"));
  CHECK_THAT(refusal_of("[" + repeated("1,", 1'000'001)), Contains("more values than the limit"));
  CHECK_THROWS_WITH(scenarios::load_study("/dev/zero"),
                    Contains("larger than the limit of 16 MiB"));

  std::string nodes = "script: [wait: 0]\nnodes:\n  n: &n {device: connectx3}\n";
  for (int node = 1; node < 4096; ++node) nodes += fmt::format("  n{}: *n\n", node);
  CHECK(refusal_of(nodes) == "accepted");
  CHECK_THAT(refusal_of(nodes + "  last: *n\n"),
             Contains("4097 nodes are more than the limit of 4096"));

  const std::string list = "[" + repeated("1, ", 317) + "]";
  CHECK_THAT(
      refusal_of(fmt::format("{0}sweep: {{seed: {1}, workload.ios: {1}}}", iser_sample, list)),
      Contains("more points than the limit of 100000"));
}

TEST_CASE("a damaged scenario is accepted or refused with a place, and nothing else") {
  const std::string good =
      script_sample +
      "- repeat: {count: 2, steps: [send: &s {qp: p, region: near}, send: *s]}\n"
      "sweep:\n  regions.near.size: [1k, \"2k\"]\n";
  const std::string letters = " \n\t:-,[]{}&*!|>'\"#%?<.0a\\";
  check_property(
      [&] {
        std::string text = good;
        for (int change = pick(1, 4); change > 0; --change) {
          text.replace(pick<std::size_t>(0, text.size() - 1), pick<std::size_t>(0, 3), 1,
                       letters[pick<std::size_t>(0, letters.size() - 1)]);
        }
        const std::string answer = refusal_of(text);
        RC_ASSERT(answer == "accepted" || answer.starts_with("s.yaml:"));
      },
      1000);
}

}  // namespace
}  // namespace hcasim::test
