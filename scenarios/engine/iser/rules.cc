#include "scenarios/engine/iser/rules.h"

namespace hcasim::scenarios::iser {
namespace {

bool allows_send_with_inv(ConstBytes private_data) {
  return private_data.size() >= CmHeader::size &&
         !CmHeader::from(private_data).get<CmHeader::no_send_with_inv>();
}

}  // namespace

CmHeader cm_header(bool remote_invalidation) {
  CmHeader header;
  header.set<CmHeader::no_zero_based_va>(true);
  header.set<CmHeader::no_send_with_inv>(!remote_invalidation);
  return header;
}

bool target_invalidates(ConstBytes request_data, bool has_memory_extensions) {
  return has_memory_extensions && allows_send_with_inv(request_data);
}

bool initiator_expects_invalidation(ConstBytes reply_data) {
  return allows_send_with_inv(reply_data);
}

Verdict check_remote_invalidation(bool negotiated, const TaskKey& task, hca::Key key) {
  if (!negotiated) return Verdict::not_negotiated;
  if (!task.exists) return Verdict::unknown_task;
  if (!task.registered) return Verdict::nothing_registered;
  if (*task.registered != key) return Verdict::wrong_key;
  return Verdict::accepted;
}

std::string_view explain(Verdict verdict) {
  switch (verdict) {
    case Verdict::accepted: break;
    case Verdict::not_negotiated: return "remote invalidation was not negotiated";
    case Verdict::unknown_task: return "its task tag names no task";
    case Verdict::nothing_registered: return "its task registered no memory";
    case Verdict::wrong_key: return "its task has another key";
  }
  return "it is the key of its task";
}

}  // namespace hcasim::scenarios::iser
