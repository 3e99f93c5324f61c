#pragma once

#include "domain/configuration.hpp"
#include "pool/options.hpp"

namespace pooltune::model {

/// The pool options for `configuration`, without CPU pinning. Throws InputError for an invalid configuration.
pool::Options to_pool_options(const Configuration& configuration);

/// The configuration that a search varies: core and maximum equal, and the pool's own defaults.
Configuration make_fixed_configuration(int size);

}  // namespace pooltune::model
