#pragma once

#include <catch2/catch.hpp>

#include "tests/support/bench.h"
#include "tests/support/printing.h"

// CARD_TEST(features, name[, tags]) is a test case with a section for each card that has the
// features, so `-c tavor` picks one. Its body sees that `card`. The body of a BENCH_TEST is a
// member of a Bench of two such cards.
#define CARD_TEST(features, ...) \
  HCASIM_CARD_TEST(INTERNAL_CATCH_UNIQUE_NAME(CardTest), OnCard, features, __VA_ARGS__)
#define BENCH_TEST(features, ...) \
  HCASIM_CARD_TEST(INTERNAL_CATCH_UNIQUE_NAME(CardTest), Bench, features, __VA_ARGS__)

#define HCASIM_CARD_TEST(Test, Fixture, features, ...)    \
  struct Test : Fixture {                                 \
    explicit Test(const Card& its) : Fixture{its} {}      \
    void body();                                          \
  };                                                      \
  TEST_CASE(__VA_ARGS__) {                                \
    for (const Card* each : cards_with(features)) {       \
      DYNAMIC_SECTION(each->name) { Test{*each}.body(); } \
    }                                                     \
  }                                                       \
  void Test::body()

namespace hcasim::test {

struct OnCard {
  const Card& card;
};

}  // namespace hcasim::test
