#include "model/task.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/enum_names.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "stats/estimate.hpp"

namespace pooltune::model {

double compute_quantile_factor(Distribution distribution, double probability) {
  probability = std::clamp(probability, 1e-12, 1 - 1e-12);
  if (distribution == Distribution::exponential) return -std::log1p(-probability);
  if (distribution == Distribution::lognormal) return std::exp(stats::compute_normal_quantile(probability) - 0.5);
  return 1;
}

std::string format_task_shape(const TaskShape& shape) {
  std::vector<std::string> parts{"cpu " + format_time_argument(shape.cpu)};
  if (shape.lock > Seconds::zero()) parts.push_back("lock " + format_time_argument(shape.lock));
  if (shape.wait > Seconds::zero()) parts.push_back("wait " + format_time_argument(shape.wait));
  if (shape.slots) parts.push_back(format_count(*shape.slots, "slot"));
  if (shape.distribution != Distribution::fixed) {
    parts.emplace_back(to_name(shape.distribution));
  }
  return join(parts, ", ");
}

}  // namespace pooltune::model
