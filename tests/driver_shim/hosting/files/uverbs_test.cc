#include <fcntl.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/mlx4-abi.h>
#include <sys/mman.h>

#include "driver_shim/hosting/uverbs/events.h"
#include "sim/random.h"
#include "tests/driver_shim/hosting/files/machine.h"
#include "tests/support/printing.h"

namespace hcasim::test {
namespace {

using verbs::Errno;
constexpr std::uint64_t answer_at = Program::reply_at;
constexpr std::uint32_t extended = IB_USER_VERBS_CMD_FLAG_EXTENDED;

// An ordinary command, with room for any reply.
template <typename... Parts>
Errno verb(Program& program, std::uint32_t code, const Parts&... parts) {
  constexpr std::size_t bytes = sizeof(ib_uverbs_cmd_hdr) + (sizeof(Parts) + ...);
  return program.write(ib_uverbs_cmd_hdr{code, bytes / 4, 64}, parts...);
}

Program& open_context(Machine& machine, std::string_view device = "uverbs0") {
  Program& program = machine.open(device);
  REQUIRE(verb(program, IB_USER_VERBS_CMD_GET_CONTEXT, answer_at) == Errno::ok);
  return program;
}

// Every reply to a command that makes something begins with its handle.
std::uint32_t made(const Program& program, Errno outcome) {
  REQUIRE(outcome == Errno::ok);
  return program.reply<std::uint32_t>();
}

Errno alloc_pd(Program& program) { return verb(program, IB_USER_VERBS_CMD_ALLOC_PD, answer_at); }
Errno dealloc_pd(Program& program, std::uint32_t pd) {
  return verb(program, IB_USER_VERBS_CMD_DEALLOC_PD, pd);
}

std::uint64_t pages(Node& node) { return raw(node.host.address_space().allocate(64 * KiB)); }

Errno reg_mr(Program& program, std::uint32_t pd, std::uint64_t address, std::uint32_t access = 1,
             std::uint64_t skew = 0) {
  return verb(program, IB_USER_VERBS_CMD_REG_MR,
              ib_uverbs_reg_mr{answer_at, address, 4096, address + skew, pd, access});
}

Errno create_cq(Program& program, Node& node, std::uint32_t entries = 15,
                std::int32_t channel = -1) {
  return verb(program, IB_USER_VERBS_CMD_CREATE_CQ,
              ib_uverbs_create_cq{answer_at, 1, entries, 0, channel},
              mlx4_ib_create_cq{pages(node), pages(node)});
}

Errno create_qp(Program& program, Node& node, std::uint32_t pd, std::uint32_t cq,
                std::uint8_t type = 2) {
  return verb(program, IB_USER_VERBS_CMD_CREATE_QP,
              ib_uverbs_create_qp{answer_at, 2, pd, cq, cq, 0, 4, 5, 1, 3, 0, 0, type},
              mlx4_ib_create_qp{pages(node), pages(node), 6, 6});
}

Errno open_xrcd(Program& program, std::uint64_t inode, std::uint32_t flags) {
  program.named = hosting::OpenFile{{1, inode}};
  return verb(program, IB_USER_VERBS_CMD_OPEN_XRCD, ib_uverbs_open_xrcd{answer_at, 3, flags});
}

TEST_CASE_METHOD(Machine, "a malformed uverbs command gets the errno that Linux gives") {
  run([&] {
    using Header = ib_uverbs_cmd_hdr;
    Program& program = open("uverbs0");
    CHECK(alloc_pd(program) == Errno::einval);  // before there is a context
    REQUIRE(verb(program, IB_USER_VERBS_CMD_GET_CONTEXT, answer_at) == Errno::ok);
    CHECK(verb(program, IB_USER_VERBS_CMD_GET_CONTEXT, answer_at) == Errno::einval);

    CHECK(program.write(std::uint32_t{IB_USER_VERBS_CMD_ALLOC_PD}) == Errno::einval);
    CHECK(verb(program, 0x100, answer_at) == Errno::einval);
    CHECK(verb(program, 0xfe, answer_at) == Errno::eopnotsupp);
    CHECK(verb(program, IB_USER_VERBS_CMD_POST_SEND, answer_at) == Errno::eopnotsupp);
    CHECK(verb(program, extended | IB_USER_VERBS_EX_CMD_CREATE_FLOW, answer_at) ==
          Errno::eopnotsupp);
    CHECK(program.write(Header{IB_USER_VERBS_CMD_ALLOC_PD, 5, 3}, answer_at) == Errno::einval);
    CHECK(program.write(Header{IB_USER_VERBS_CMD_ALLOC_PD, 2, 3}) == Errno::enospc);
    CHECK(program.write(Header{IB_USER_VERBS_CMD_ALLOC_PD, 4, 0}, answer_at) == Errno::enospc);

    const auto query = [&](std::uint16_t out_words, ib_uverbs_ex_cmd_hdr extension,
                           std::uint64_t newer_field = 0) {
      return program.write(Header{extended | IB_USER_VERBS_EX_CMD_QUERY_DEVICE, 2, out_words},
                           extension, ib_uverbs_ex_query_device{}, newer_field);
    };
    CHECK(query(23, {answer_at}) == Errno::ok);
    CHECK(program.reply<ib_uverbs_ex_query_device_resp>().response_length == 23 * 8);
    CHECK(query(22, {answer_at}) == Errno::enospc);
    CHECK(query(23, {0}) == Errno::einval);
    CHECK(query(23, {answer_at, 1}) == Errno::einval);
    CHECK(query(23, {answer_at, 0, 0, 1}) == Errno::einval);
    CHECK(query(23, {answer_at}, 1) == Errno::eopnotsupp);
  });
}

TEST_CASE_METHOD(Machine, "a verb whose reply cannot be written does nothing") {
  run([&] {
    Program& program = open_context(*this);
    CHECK(verb(program, IB_USER_VERBS_CMD_ALLOC_PD, std::uint64_t{8}) == Errno::efault);
    CHECK(verb(program, IB_USER_VERBS_CMD_ALLOC_PD, answer_at + 4092) == Errno::efault);
    CHECK(made(program, alloc_pd(program)) == 0);
  });
}

TEST_CASE_METHOD(Machine, "a handle works only in its own file, for its own kind, while it lasts") {
  run([&] {
    Program& program = open_context(*this);
    const std::uint32_t pd = made(program, alloc_pd(program));
    const std::uint32_t region = made(program, reg_mr(program, pd, pages(a)));
    CHECK(dealloc_pd(open_context(*this), pd) == Errno::enoent);
    CHECK(dealloc_pd(program, UINT32_MAX) == Errno::enoent);
    CHECK(dealloc_pd(program, region) == Errno::einval);
    CHECK(dealloc_pd(program, pd) == Errno::ebusy);
    CHECK(verb(program, IB_USER_VERBS_CMD_DEREG_MR, region) == Errno::ok);
    CHECK(dealloc_pd(program, pd) == Errno::ok);
    CHECK(dealloc_pd(program, pd) == Errno::enoent);
  });
}

TEST_CASE_METHOD(Machine, "a region needs memory, and rights that make sense") {
  run([&] {
    Program& program = open_context(*this);
    const std::uint32_t pd = made(program, alloc_pd(program));
    constexpr std::uint32_t remote_write = 2;
    constexpr std::uint32_t on_demand = 64;
    constexpr std::uint32_t relaxed_ordering = 1U << 20;
    CHECK(reg_mr(program, pd, 0) == Errno::efault);
    CHECK(reg_mr(program, pd, pages(a), 1, 1) == Errno::einval);
    CHECK(reg_mr(program, pd, pages(a), remote_write) == Errno::einval);
    CHECK(reg_mr(program, pd, pages(a), on_demand) == Errno::einval);
    CHECK(reg_mr(program, pd, pages(a), relaxed_ordering) == Errno::ok);
  });
}

TEST_CASE_METHOD(Machine, "queues are rounded up as libmlx4 expects, or refused") {
  run([&] {
    Program& program = open_context(*this);
    const std::uint32_t pd = made(program, alloc_pd(program));
    const std::uint32_t cq = made(program, create_cq(program, a, 16));
    CHECK(program.reply<ib_uverbs_create_cq_resp>().cqe == 31);
    CHECK(create_cq(program, a, 0) == Errno::einval);
    CHECK(create_cq(program, a, UINT32_MAX) == Errno::einval);
    // Without the provider's part.
    CHECK(verb(program, IB_USER_VERBS_CMD_CREATE_CQ, ib_uverbs_create_cq{answer_at, 1, 1, 0, -1}) ==
          Errno::efault);

    REQUIRE(create_qp(program, a, pd, cq) == Errno::ok);
    CHECK(program.reply<ib_uverbs_create_qp_resp>().max_recv_wr == 8);
    CHECK(program.reply<ib_uverbs_create_qp_resp>().max_recv_sge == 4);
    CHECK(create_qp(program, a, pd, cq, 1) == Errno::einval);  // QP1 is the kernel's
    CHECK(create_qp(program, a, pd, cq, 8) == Errno::eperm);   // raw packets
  });
}

TEST_CASE_METHOD(Machine, "a CQ takes only one of its own file's completion channels") {
  run([&] {
    Program& program = open_context(*this);
    REQUIRE(verb(program, IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL, answer_at) == Errno::ok);
    CHECK(create_cq(program, a, 1, 5) == Errno::ebadf);
    program.named = hosting::OpenFile{.events = program.descriptors.at(0)};  // asynchronous events
    CHECK(create_cq(program, a, 1, 5) == Errno::ebadf);
    program.named->events = program.descriptors.at(1);
    CHECK(create_cq(program, a, 1, 5) == Errno::ok);
  });
}

TEST_CASE("destroying an object counts the events that were read, and takes back the rest") {
  using hosting::uverbs::Events;
  const auto async = std::make_shared<RecordedEvents>();
  const auto channel = std::make_shared<RecordedEvents>();
  Events events;
  events.open(async);
  events.watch({Events::Kind::cq, 7, 0}, 0x1000, channel);
  events.watch({Events::Kind::cq, 8, 1}, 0x2000, channel);
  for (const std::uint32_t cqn : {7, 7, 8, 7}) events.on_completion_event(verbs::Cqn{cqn});
  events.on_async_event({.type = verbs::EventType::cq_err, .cqn = verbs::Cqn{7}});
  events.on_async_event({.type = verbs::EventType::port_err, .port = 1});
  channel->unread.pop_front();

  const Events::Counts read = events.forget({Events::Kind::cq, 7, 0});
  CHECK(read.completions == 1);
  CHECK(read.async == 0);
  REQUIRE(channel->unread.size() == 1);
  CHECK(hosting::from_bytes<std::uint64_t>(channel->unread.front()) == 0x2000);
  REQUIRE(async->unread.size() == 1);
  CHECK(hosting::from_bytes<ib_uverbs_async_event_desc>(async->unread.front()).event_type == 10);
}

TEST_CASE_METHOD(Machine, "programs share an XRC domain by its file, until the last one goes") {
  run([&] {
    Program& maker = open_context(*this);
    Program& other = open_context(*this);
    CHECK(open_xrcd(maker, 1, 0) == Errno::eagain);
    const std::uint32_t domain = made(maker, open_xrcd(maker, 1, O_CREAT));
    REQUIRE(create_qp(maker, a, domain, 0, 10) == Errno::ok);
    const std::uint32_t qpn = maker.reply<ib_uverbs_create_qp_resp>().qpn;
    const auto open_qp = [&](std::uint32_t in) {
      return verb(other, IB_USER_VERBS_CMD_OPEN_QP, ib_uverbs_open_qp{answer_at, 1, in, qpn, 10});
    };
    CHECK(open_xrcd(other, 1, O_CREAT | O_EXCL) == Errno::einval);
    CHECK(open_qp(made(other, open_xrcd(other, 2, O_CREAT))) == Errno::einval);
    const std::uint32_t qp = made(other, open_qp(made(other, open_xrcd(other, 1, 0))));

    maker.file->release();
    CHECK(verb(other, IB_USER_VERBS_CMD_QUERY_QP, ib_uverbs_query_qp{answer_at, qp}) == Errno::ok);
    other.file->release();
    CHECK(open_xrcd(open_context(*this), 1, 0) == Errno::eagain);
  });
}

TEST_CASE_METHOD(Machine, "a context maps its own UAR and BlueFlame pages, and the clock to read") {
  run([&] {
    const auto map = [](Program& program, std::uint64_t page, int protection,
                        std::uint64_t length = 4096) {
      return program.file->map(program, page * 4096, length, protection);
    };
    CHECK(map(open("uverbs0"), 0, PROT_WRITE).error() == Errno::einval);
    Program& program = open_context(*this);
    CHECK(map(program, 0, PROT_WRITE)->offset != map(open_context(*this), 0, PROT_WRITE)->offset);
    CHECK(map(program, 1, PROT_WRITE)->write_combining);
    CHECK(map(program, 0, PROT_WRITE, 8192).error() == Errno::einval);
    CHECK(map(program, 2, PROT_WRITE).error() == Errno::einval);
    CHECK(map(program, 3, PROT_WRITE).error() == Errno::eperm);
    ByteVector page(4096);
    map(program, 3, PROT_READ)->show_clock(page);
    CHECK_FALSE(hosting::is_zero(page));
  });
}

TEST_CASE("a fault fails the nth call of its verb on its card, and no other") {
  int strikes = 0;
  Machine machine{{{hosting::Verb::alloc_pd, 2, Errno::enomem, [&] { ++strikes; }},
                   {std::nullopt, 5, Errno::eio}}};
  machine.run([&] {
    Program& elsewhere = open_context(machine, "uverbs1");
    for (int i = 0; i < 3; ++i) CHECK(alloc_pd(elsewhere) == Errno::ok);
    Program& program = open_context(machine);
    CHECK(alloc_pd(program) == Errno::ok);
    CHECK(alloc_pd(program) == Errno::enomem);
    CHECK(made(program, alloc_pd(program)) == 1);
    CHECK(dealloc_pd(program, 1) == Errno::eio);
    CHECK(dealloc_pd(program, 1) == Errno::ok);
  });
  CHECK(strikes == 1);
}

// Most words are small, or are addresses that work, so that commands get past the first checks.
ByteVector random_verb(sim::Random& random, std::uint64_t memory) {
  const bool is_extended = random.below(8) == 0;
  std::vector<std::uint64_t> words(is_extended ? 3 + random.below(18) : 2 + random.below(16));
  for (std::uint64_t& word : words) {
    const std::array<std::uint64_t, 6> choices{0,
                                               random.below(6),
                                               random.below(6) << 32 | random.below(6),
                                               random.below(11) * 0x0101'0101'0101'0101,
                                               memory,
                                               random.below(UINT64_MAX)};
    word = choices.at(random.below(choices.size()));
  }
  const auto code = static_cast<std::uint32_t>(random.below(58));
  const auto length = static_cast<std::uint16_t>(is_extended ? words.size() - 3 : words.size() * 2);
  words[0] = hosting::from_bytes<std::uint64_t>(
      hosting::bytes_of(ib_uverbs_cmd_hdr{is_extended ? code | extended : code, length, 64}));
  if (is_extended || random.below(4) != 0) words[1] = answer_at;
  if (is_extended) words[2] = 0;
  ByteVector command(words.size() * 8);
  std::memcpy(command.data(), words.data(), command.size());
  return command;
}

TEST_CASE_METHOD(Machine, "random uverbs commands leave the card working") {
  run([&] {
    sim::Random random{1, 0};
    int accepted = 0;
    for (int round = 0; round < 20; ++round) {
      Program& program = open_context(*this);
      const std::uint32_t pd = made(program, alloc_pd(program));
      made(program, create_qp(program, a, pd, made(program, create_cq(program, a))));
      const std::uint64_t memory = pages(a);
      made(program, reg_mr(program, pd, memory));
      for (int i = 0; i < 2000; ++i) {
        if (program.file->write(program, random_verb(random, memory)) == Errno::ok) ++accepted;
      }
      program.file->release();
    }
    CHECK(accepted > 1000);
  });
  run([&] {
    const Ends ends = connect();
    ends.b.post_receive({});
    CHECK(ends.a.complete({}).status == verbs::Status::success);
  });
}

}  // namespace
}  // namespace hcasim::test
