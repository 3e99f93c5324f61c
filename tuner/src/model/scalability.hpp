#pragma once

#include <vector>

#include "domain/prediction.hpp"

namespace pooltune::model {

/// Fits the Universal Scalability Law by least squares on throughput, with sigma and kappa from 0 to 1.
/// Throws InputError for fewer than three different concurrencies.
Fit fit_scalability(std::vector<FitPoint> points);

}  // namespace pooltune::model
