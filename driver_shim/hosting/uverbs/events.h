#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>

#include "driver_shim/hosting/event_descriptor.h"
#include "driver_shim/verbs/driver.h"

namespace hcasim::hosting::uverbs {

// Passes a context's events to the program, under the names that it gave its objects.
class Events final : public verbs::EventSink {
 public:
  enum class Kind : std::uint8_t { cq, srq, qp };

  // An XRC receive QP can be opened twice, so the handle is part of the name.
  struct Source {
    Kind kind;
    std::uint32_t number;
    std::uint32_t handle;

    friend auto operator<=>(const Source&, const Source&) = default;
  };

  // libibverbs waits until it has acknowledged as many as this before it frees an object.
  struct Counts {
    std::uint32_t completions = 0;
    std::uint32_t async = 0;
  };

  void open(std::shared_ptr<EventDescriptor> async) { async_ = std::move(async); }
  void close();

  void add_channel(const std::shared_ptr<EventDescriptor>& channel);
  bool has_channel(const std::shared_ptr<EventDescriptor>& channel) const {
    return channels_.contains(channel);
  }

  void watch(Source source, std::uint64_t user_handle,
             std::shared_ptr<EventDescriptor> channel = {});
  // Takes back the events that the program has not read, and counts those that it has.
  Counts forget(Source source);

  void on_completion_event(verbs::Cqn cqn) override;
  void on_async_event(const verbs::AsyncEvent& event) override;

 private:
  struct Watch {
    std::uint64_t user_handle;
    std::shared_ptr<EventDescriptor> channel;
    Counts sent;
  };

  template <typename Action>
  void for_each(Kind kind, std::uint32_t number, Action action);

  std::shared_ptr<EventDescriptor> async_;
  std::set<std::weak_ptr<EventDescriptor>, std::owner_less<>> channels_;
  std::map<Source, Watch> watches_;
};

}  // namespace hcasim::hosting::uverbs
