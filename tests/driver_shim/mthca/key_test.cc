#include <array>

#include "models/mthca/key_codec.h"
#include "tests/driver_shim/mthca/rig.h"
#include "tests/support/printing.h"

namespace hcasim::mthca::test {
namespace {

using namespace verbs;

TEST_CASE("Tavor's keys have their index in the low bits, and Arbel's are turned by a byte") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  rig.run([&] {
    const Key first = rig.context().make_region(8).key;
    REQUIRE(rig.context().driver().deregister_region(first) == Errno::ok);
    const Key second = rig.context().make_region(8).key;
    CHECK(raw(first) == (chip == Chip::tavor ? 0x00020010 : 0x02001000));
    CHECK(raw(second) == (chip == Chip::tavor ? 0x00040010 : 0x04001000));
  });
}

TEST_CASE("an MPT entry is laid out as in Linux") {
  const hca::KeyEntry entry{.state = hca::KeyState::valid,
                            .key = Key{0x02001000},
                            .pd = Pd{7},
                            .access = Access::local_write | Access::remote_read,
                            .start = 0x1'0000'2010,
                            .length = 0x3000,
                            .pages = {.first_translation = 0x20, .page_shift = 13}};
  const MptEntry mpt = encode_mpt(Chip::arbel, entry);
  CHECK(words_of(mpt.bytes) ==
        Words{0x00021d00, 1, 0x00020010, 7, 1, 0x2010, 0, 0x3000, 0, 0, 0, 0, 0x100, 0, 0, 0});
  CHECK(decode_mpt(Chip::arbel, mpt).pages.first_byte_offset == 0x10);
}

TEST_CASE("an FMR's old key reaches its old page until the FMR is unmapped") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  rig.run([&] {
    Driver& driver = rig.context().driver();
    const Loop loop = rig.make_loop();
    const Region source = rig.context().make_region(4);
    const host::VirtualAddress target = rig.context().memory().allocate(8192);
    const auto map = [&](Key fmr, std::uint64_t offset) {
      const std::array page{host::SimulatedAddressSpace::translate(target + offset)};
      return require(driver.map_fmr(fmr, page, 0x7000), "map an FMR");
    };
    const auto write = [&](Key key, std::uint32_t value) {
      rig.context().memory().write(source.address, bytes_of({value}));
      REQUIRE(loop.sender.post_send({.opcode = Opcode::rdma_write,
                                     .local = {source.whole()},
                                     .remote = {0x7000, key}}) == Errno::ok);
      return loop.send_cq.wait().value().status;
    };

    const FmrSpec spec{rig.context().pd(), Access::local_write | Access::remote_write, 1};
    const Key first = map(require(driver.alloc_fmr(spec), "allocate an FMR"), 0);
    CHECK(write(first, 1) == Status::success);
    const Key second = map(first, 4096);
    CHECK(write(first, 2) == Status::success);
    CHECK(write(second, 3) == Status::success);
    CHECK(rig.read(target, 4) == Words{2});
    CHECK(rig.read(target + 4096, 4) == Words{3});

    CHECK(driver.deregister_region(second) == Errno::ebusy);
    REQUIRE(driver.unmap_fmrs(std::array{second}) == Errno::ok);
    CHECK(write(second, 4) == Status::rem_access_err);
    CHECK(driver.deregister_region(second) == Errno::ok);
  });
}

TEST_CASE("an FMR must be unmapped before its tag comes round, and never gets the key 0x100") {
  Rig rig{Chip::tavor};
  rig.run([&] {
    Driver& driver = rig.context().driver();
    Key key{};
    while (key_index(Chip::tavor, key) != 0x100) {
      key = require(driver.alloc_fmr({rig.context().pd(), Access::none, 1}), "allocate an FMR");
    }
    const std::array page{host::BusAddress{0x1000}};
    std::uint32_t maps = 0;
    bool was_end_of_list = false;
    for (; const Result<Key> mapped = driver.map_fmr(key, page, 0); ++maps) {
      was_end_of_list = was_end_of_list || *mapped == Key{0x100};
    }
    CHECK(maps == 32'767);
    CHECK(!was_end_of_list);
    REQUIRE(driver.unmap_fmrs(std::array{key}) == Errno::ok);
    CHECK(driver.map_fmr(key, page, 0).error() == Errno::ok);
  });
}

}  // namespace
}  // namespace hcasim::mthca::test
