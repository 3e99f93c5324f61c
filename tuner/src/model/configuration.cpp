#include "model/configuration.hpp"

#include "base/errors.hpp"
#include "domain/labels.hpp"
#include "pool/settings.hpp"

namespace pooltune::model {

pool::Options to_pool_options(const Configuration& configuration) {
  return rethrow_as_input_error([&] {
    pool::Options options{
        .core = configuration.core.value_or(configuration.size), .max = configuration.size, .name = "trial"};
    if (configuration.queue) options.queue = pool::parse_queue(*configuration.queue);
    if (configuration.policy) options.rejection = pool::parse_rejection(*configuration.policy);
    if (configuration.growth) options.growth = pool::parse_growth(*configuration.growth);
    pool::validate(options);
    return options;
  });
}

Configuration make_fixed_configuration(int size) {
  return {.size = size,
          .core = size,
          .queue = format_queue(pool::Queue::default_capacity),
          .policy = "caller-runs",
          .growth = "queue-first"};
}

}  // namespace pooltune::model
