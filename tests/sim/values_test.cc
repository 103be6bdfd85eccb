#include <catch2/catch.hpp>
#include <map>
#include <vector>

#include "sim/buffer.h"
#include "sim/layout.h"
#include "sim/modulus.h"
#include "sim/number_map.h"
#include "sim/queue.h"
#include "sim/random.h"
#include "sim/statistics.h"
#include "sim/time.h"
#include "sim/units.h"

namespace hcasim::sim {
namespace {

using namespace std::chrono_literals;

struct Sample : Layout<Sample, 12> {
  using owner = Flag<0, 31>;
  using number = Bits<std::uint32_t, 0, 23, 4>;
  using nibble = Byte<std::uint8_t, 3, 3, 0>;
  using address = Quad<std::uint64_t, 4>;
};

TEST_CASE("fields are big-endian, and leave their neighbours alone") {
  Sample sample;
  sample.set<Sample::owner>(true);
  sample.set<Sample::nibble>(0xf);
  sample.set<Sample::number>(0xfffff);
  sample.set<Sample::number>(0x12345);
  sample.set<Sample::address>(0xf1f2f3f4f5f6f7f8);
  CHECK(sample.bytes == std::array<std::uint8_t, 12>{0x80, 0x12, 0x34, 0x5f, 0xf1, 0xf2, 0xf3, 0xf4,
                                                     0xf5, 0xf6, 0xf7, 0xf8});
  CHECK(Sample::from(sample.bytes).get<Sample::number>() == 0x12345);
}

TEST_CASE("a number map keeps its values in place as it grows, and loses only those erased") {
  constexpr std::uint64_t step = 4096;
  NumberMap<std::uint64_t, std::uint64_t> map;
  const std::uint64_t* const first = &map.try_emplace(0, 7U);
  std::map<std::uint64_t, std::uint64_t> expected{{0, 7}};
  for (std::uint64_t n = 1; n < 300; ++n) map[n * step] = expected[n * step] = n;
  for (std::uint64_t n = 1; n < 400; n += 3) {
    map.erase(n * step);
    expected.erase(n * step);
  }

  CHECK(map.find(0) == first);
  CHECK(map.try_emplace(0, 8U) == 7);
  CHECK(map.find(step) == nullptr);
  CHECK_THROWS_AS(map.at(step), std::logic_error);
  for (const auto& entry : expected) REQUIRE(map.at(entry.first) == entry.second);
  std::map<std::uint64_t, std::uint64_t> visited;
  map.for_each([&](std::uint64_t key, std::uint64_t value) { visited[key] = value; });
  CHECK(visited == expected);
}

TEST_CASE("a value too wide for its field, or a short buffer, stops the run") {
  Sample sample;
  std::array<std::uint8_t, 11> too_short{};
  CHECK_THROWS_AS(sample.set<Sample::nibble>(16), std::logic_error);
  CHECK_THROWS_AS(Sample::from(too_short), std::logic_error);
  CHECK_THROWS_AS(sample.store(too_short), std::logic_error);
}

TEST_CASE("a modulus gives the remainders that division does") {
  Random random{1, 0};
  const auto of_any_size = [&] { return random.next() >> random.below(64); };
  for (int trial = 0; trial < 2000; ++trial) {
    const std::uint64_t divisor = of_any_size() | std::uint64_t{1} << random.below(4);
    const std::uint64_t multiple = of_any_size() / divisor * divisor;
    for (const std::uint64_t number : {of_any_size(), multiple - 1, multiple, UINT64_MAX}) {
      REQUIRE(number % Modulus{divisor} == number % divisor);
    }
  }
}

TEST_CASE("a clock rounds its period, and aligns times up") {
  const Clock clock = Clock::from_megahertz(427);
  CHECK(clock.period() == Time{2342});
  CHECK(clock.align(Time{2342}) == Time{2342});
  CHECK(clock.align(Time{2343}) == Time{4684});
  CHECK(clock.align(never) == never);
  CHECK(Rate::from_gigabits(32).time_for(4096) == 1024ns);
}

TEST_CASE("sizes are read as people type them") {
  for (const char* text : {"4096", "4k", "4 KiB", "4KB", "0x1000", "4_096", " 4\u00a0kib "}) {
    CHECK(parse_size(text) == 4096);
  }
  CHECK(parse_size("1.5MiB") == 1536 * KiB);
  for (const char* text : {"", "k", "-1", "4 furlongs", "0.5", "1e30", "nan", "4 0"}) {
    CHECK_THROWS_AS(parse_size(text), BadValue);
  }
  CHECK(format_size(4096) == "4KiB");
  CHECK(format_size(4097) == "4097B");
}

TEST_CASE("times need a unit, and have a limit") {
  for (const char* text : {"1500ns", "1.5 us", "1.5\u00b5s", "0.0015MS"}) {
    CHECK(parse_time(text) == 1500ns);
  }
  CHECK(parse_time("0") == 0ns);
  CHECK_THROWS_WITH(parse_time("5"), Catch::Contains("ns, us, ms or s"));
  CHECK_THROWS_WITH(parse_time("3601s"), Catch::Contains("limit"));
  CHECK_THROWS_AS(parse_time("-1us"), BadValue);
  CHECK(format_time(1500ns) == "1.5us");
}

TEST_CASE("counts, numbers and flags are checked") {
  CHECK(parse_count("1e6") == 1'000'000);
  CHECK(parse_count("0xffffffffffffffff") == ~0ULL);
  CHECK_THROWS_AS(parse_count("18446744073709551616"), BadValue);
  CHECK_THROWS_AS(parse_count("1.5"), BadValue);
  CHECK(parse_real("0.25") == 0.25);
  CHECK_THROWS_AS(parse_real("inf"), BadValue);
  CHECK(parse_flag("Yes"));
  CHECK_THROWS_AS(parse_flag("maybe"), BadValue);
}

TEST_CASE("percentiles go by nearest rank") {
  Distribution distribution;
  CHECK(distribution.percentile_us(50) == 0);
  for (int sample = 100; sample >= 1; --sample) distribution.add(sample * 1us);
  CHECK(distribution.count() == 100);
  CHECK(distribution.mean_us() == 50.5);
  CHECK(distribution.percentile_us(0) == 1);
  CHECK(distribution.percentile_us(50) == 50);
  CHECK(distribution.percentile_us(99) == 99);
  CHECK(distribution.percentile_us(100) == 100);
}

TEST_CASE("random streams repeat, and differ from each other") {
  CHECK(Random(1, 2).next() == Random(1, 2).next());
  CHECK(Random(1, 2).next() != Random(1, 3).next());
  CHECK(Random(1, 2).next() != Random(2, 2).next());
  CHECK_FALSE(Random(1, 2).chance(0));
  CHECK(Random(1, 2).chance(1));
}

TEST_CASE("a queue keeps its order as it wraps and grows") {
  Queue<int> queue;
  for (const int item : {0, 1}) queue.push(item);
  queue.pop();
  for (const int item : {3, 4, 5}) queue.push(item);
  queue.insert(1, 2);
  queue.erase(3);
  CHECK(std::vector(queue.begin(), queue.end()) == std::vector{1, 2, 3, 5});
}

TEST_CASE("a buffer is reused once its last reference has gone") {
  BufferPool pool;
  BufferRef first = pool.take();
  BufferRef copy = first;
  const Buffer* const address = first.get();
  first.reset();
  CHECK(pool.take().get() != address);
  copy.reset();
  CHECK(pool.take().get() == address);
}

}  // namespace
}  // namespace hcasim::sim
