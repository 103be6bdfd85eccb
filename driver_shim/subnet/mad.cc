#include "driver_shim/subnet/mad.h"

namespace hcasim::subnet {

bool wants_response(const Mad& mad) {
  const Method method = method_of(mad);
  return !mad.get<Mad::response>() && method != Method::send && method != Method::trap &&
         method != Method::trap_repress;
}

Mad response_to(Mad request, Status status) {
  if (method_of(request) == Method::set) request.set<Mad::method>(raw(Method::get));
  request.set<Mad::response>(true);
  request.set<Mad::status>(raw(status));
  return request;
}

}  // namespace hcasim::subnet
