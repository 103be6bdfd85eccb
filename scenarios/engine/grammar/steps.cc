#include <limits>

#include "models/hca/types.h"
#include "scenarios/engine/grammar/grammar.h"
#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/scenario_steps.h"

namespace hcasim::scenarios::grammar {
namespace {

constexpr std::uint32_t max_immediate = std::numeric_limits<std::uint32_t>::max();

// The keys that several steps have.
struct StepKeys {
  using Kind = Shape::Kind;

  Key qp = needed("qp", a(Kind::name), "The queue pair");
  Key payload{"region", a(Kind::memory_key),
              "A region or fast region. With none, the message is empty"};
  Key result = needed("region", a(Kind::memory_key), "Where the word's old value goes");
  Key memory = needed("region", a(Kind::name), "The region whose memory is meant");
  Key offset{"offset", size(), "From the start of the region", "0"};
  Key length{"length", size(), "By default, the rest of the region"};
  Key remote =
      needed("remote", a(Kind::memory_key), "A region, fast region or window on the peer's node");
  Key remote_offset{"remote_offset", size(), "From the first byte that the remote key covers", "0"};
  Key inline_data = flag_key("inline", false, "The WQE carries the data");
  Key immediate{"immediate", count(0, max_immediate), "Immediate data"};
  Key solicited = flag_key("solicited", false, "Asks for a solicited event");
  Key tag{"tag", count(0, 255), "The low byte of the new key. By default, the next"};
  Shape rights = choice<hca::Access>("ibv_access_").or_several();
  Key opcode{"opcode", choice<hca::CompletionOpcode>("ibv_wc_"), "The opcode that it must have"};
  Key status{"status", choice<hca::Status>("ibv_wc_").or_several(),
             "The status that it must have, or a list of those that pass", "success"};
  Key busy{"error", one_of({"ebusy"}), "The call must fail with this"};
  Key steps = needed("steps", a(Kind::steps), "Steps that run in order");
};

std::vector<Form> post_forms() {
  const StepKeys key;
  std::vector<Form> forms{
      {"send",
       "Posts a send",
       {key.payload,
        key.offset,
        key.length,
        key.inline_data,
        key.immediate,
        {"invalidate", a(Shape::Kind::memory_key),
         "A key on the peer's node, in place of immediate"},
        key.solicited}},
      {"rdma_write",
       "Posts an RDMA write",
       {key.payload, key.offset, key.length, key.remote, key.remote_offset, key.inline_data,
        key.immediate, key.solicited}},
      {"rdma_read",
       "Posts an RDMA read",
       {key.payload, key.offset, key.length, key.remote, key.remote_offset,
        flag_key("invalidate_sink", false, "Then invalidates the key of the region. iWARP only")}},
      {"fetch_add",
       "Posts an atomic fetch-and-add",
       {key.result, key.offset, key.remote, key.remote_offset,
        needed("add", count(), "What is added to the remote word")}},
      {"compare_swap",
       "Posts an atomic compare-and-swap",
       {key.result, key.offset, key.remote, key.remote_offset,
        needed("compare", count(), "What the remote word must hold"),
        needed("swap", count(), "What it then becomes")}},
      {"bind_mw",
       "Posts the bind of a window to a part of a region",
       {needed("window", a(Shape::Kind::name), "The window"),
        key.memory,
        key.offset,
        key.length,
        {"access", key.rights, "The window's rights. By default, remote_read and remote_write"},
        flag_key("zero_based", false, "The window's first byte has address 0"),
        key.tag}},
      {"fast_reg",
       "Posts a fast registration of a part of a region's memory",
       {needed("fast_region", a(Shape::Kind::name), "The fast region"),
        key.memory,
        key.offset,
        key.length,
        {"access", key.rights, "The fast region's rights", "local_write"},
        key.tag}},
      {"local_inv",
       "Posts a local invalidate",
       {needed("key", a(Shape::Kind::memory_key), "A region, fast region or window on this node")}},
  };
  for (Form& form : forms) {
    form.keys.insert(form.keys.end(),
                     {key.qp, flag_key("signaled", true, "It makes a completion"),
                      flag_key("fence", false, "It waits for the reads and atomics before it")});
  }
  return forms;
}

std::vector<Form> other_step_forms() {
  using Kind = Shape::Kind;
  const StepKeys key;
  return {
      {"recv",
       "Posts a receive",
       {{"qp", a(Kind::name), "The queue pair"},
        {"srq", a(Kind::name), "The SRQ, in place of qp"},
        key.payload,
        key.offset,
        key.length}},
      {"chain",
       "Posts a list of requests with one doorbell",
       {needed("steps", a(Kind::posts), "Posts to one send queue")}},
      {"reg",
       "Registers a region's memory again. Its name then means the new key",
       {needed("key", a(Kind::name), "The region")}},
      {"dereg",
       "Deregisters a region or a fast region",
       {needed("key", a(Kind::name), "The region or fast region"), key.busy}},
      {"dealloc_mw", "Frees a window", {needed("key", a(Kind::name), "The window"), key.busy}},
      {"expect_send", "Waits for the next send completion", {key.qp, key.opcode, key.status}},
      {"expect_recv",
       "Waits for the next receive completion",
       {key.qp,
        key.opcode,
        key.status,
        {"length", size(), "The length that the message must have"},
        {"immediate", count(0, max_immediate), "The immediate data that it must carry"},
        {"invalidated", a(Kind::memory_key), "The key that it must have invalidated, or none"}}},
      {"expect_event",
       "Waits for the next asynchronous event",
       {needed("node", a(Kind::name), "The node whose card raises it"),
        needed("type", choice<hca::EventType>("ibv_event_"), "The type that it must have")}},
      {"expect_memory",
       "Checks memory, once the writes that are crossing PCIe have landed",
       {key.memory,
        key.offset,
        key.length,
        {"fill", count(0, 255), "The byte that it must be full of", "0"}}},
      {"repeat",
       "Runs steps many times",
       {needed("count", count(0, limits::operations), "How many times"), key.steps}},
      {"measure",
       "Times each pass through its steps",
       {needed("name", a(Kind::name), "Begins the names of its metrics, as in NAME_mean_us"),
        key.steps}},
      {.name = "wait", .meaning = "Lets time pass", .value = a(Kind::time)},
  };
}

}  // namespace

Forms posts() {
  static const std::vector<Form> forms = post_forms();
  return forms;
}

Forms other_steps() {
  static const std::vector<Form> forms = other_step_forms();
  return forms;
}

const Form& key_reference() {
  static const Form form{"key",
                         "An object's key with another tag, such as a stale one",
                         {needed("name", a(Shape::Kind::name), "A region, fast region or window"),
                          {"tag", count(0, 255), "Replaces the low byte of its key"}}};
  return form;
}

}  // namespace hcasim::scenarios::grammar
