#pragma once

#include "base/units.hpp"
#include "workload/workload.hpp"

namespace pooltune::workload {

/// A round trip to a built-in loopback server that replies after `delay`. Each thread has its own connection.
Workload make_tcp_workload(Seconds delay);
/// A model of a request handler: a hash, a round trip, then a matrix product.
Workload make_mixed_workload(Seconds delay);

}  // namespace pooltune::workload
