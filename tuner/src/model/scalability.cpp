#include "model/scalability.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "domain/prediction.hpp"
#include "domain/range.hpp"
#include "stats/estimate.hpp"

namespace pooltune::model {
namespace {

using Coefficients = Eigen::Vector3d;
constexpr Eigen::Index sigma_index = 0;
constexpr Eigen::Index kappa_index = 1;
constexpr Eigen::Index lambda_index = 2;

double compute_denominator(const Coefficients& coefficients, double n) {
  return 1 + coefficients[sigma_index] * (n - 1) + coefficients[kappa_index] * n * (n - 1);
}

double compute_throughput(const Coefficients& coefficients, double n) {
  return coefficients[lambda_index] * n / compute_denominator(coefficients, n);
}

double compute_squared_error(const Coefficients& coefficients, const std::vector<FitPoint>& points) {
  double sum = 0;
  for (const auto& point : points)
    sum += std::pow(point.throughput - compute_throughput(coefficients, point.concurrency), 2);
  return sum;
}

/// Of the linearised problem, with the Jacobian J and the residuals r.
struct NormalEquations {
  Eigen::Matrix3d matrix = Eigen::Matrix3d::Zero();           ///< J'J
  Eigen::Vector3d right_hand_side = Eigen::Vector3d::Zero();  ///< J'r, the direction of steepest descent
};

NormalEquations build_normal_equations(const Coefficients& coefficients, const std::vector<FitPoint>& points) {
  NormalEquations equations;
  for (const auto& [n, measured] : points) {
    const double fitted = compute_throughput(coefficients, n);
    const double sigma_derivative = -fitted * (n - 1) / compute_denominator(coefficients, n);
    const Eigen::Vector3d gradient(sigma_derivative, sigma_derivative * n, fitted / coefficients[lambda_index]);
    equations.matrix += gradient * gradient.transpose();
    equations.right_hand_side += gradient * (measured - fitted);
  }
  return equations;
}

/// One Levenberg-Marquardt step. A coefficient stays at its bound if the descent direction points beyond it.
Coefficients apply_damped_step(Coefficients coefficients, NormalEquations equations, double damping) {
  auto& [matrix, right_hand_side] = equations;
  matrix.diagonal() *= 1 + damping;
  for (const auto index : {sigma_index, kappa_index}) {
    if (right_hand_side[index] < 0 ? coefficients[index] > 0 : coefficients[index] < 1) continue;
    matrix.row(index).setZero();
    matrix.col(index).setZero();
    matrix(index, index) = 1;
    right_hand_side[index] = 0;
  }
  // A singular matrix gives a step that is not finite, which the caller rejects.
  coefficients += matrix.inverse() * right_hand_side;
  for (const auto index : {sigma_index, kappa_index}) coefficients[index] = std::clamp(coefficients[index], 0.0, 1.0);
  return coefficients;
}

Coefficients minimize_squared_error(Coefficients coefficients, const std::vector<FitPoint>& points) {
  double error = compute_squared_error(coefficients, points);
  double damping = 1e-3;
  for (int iteration = 0; iteration < 300 && damping < 1e9; ++iteration) {
    const auto next = apply_damped_step(coefficients, build_normal_equations(coefficients, points), damping);
    const double next_error = compute_squared_error(next, points);
    const bool is_improvement = next_error < error * (1 - 1e-14) && next[lambda_index] > 0;
    damping *= is_improvement ? 0.2 : 10;
    if (!is_improvement) continue;
    coefficients = next;
    error = next_error;
  }
  return coefficients;
}

void add_confidence_intervals(Fit& fit, const Coefficients& coefficients) {
  const auto degrees_of_freedom = static_cast<double>(fit.points.size()) - 3;
  if (degrees_of_freedom < 1) return;
  fit.residual_error = std::sqrt(compute_squared_error(coefficients, fit.points) / degrees_of_freedom);
  const Eigen::Matrix3d covariance = build_normal_equations(coefficients, fit.points).matrix.inverse();
  const auto compute_interval = [&](Eigen::Index index) -> std::optional<Range<double>> {
    const double margin =
        stats::compute_t95(degrees_of_freedom) * fit.residual_error * std::sqrt(covariance(index, index));
    if (!std::isfinite(margin)) return std::nullopt;
    return Range<double>{std::max(0.0, coefficients[index] - margin), coefficients[index] + margin};
  };
  fit.sigma_interval = compute_interval(sigma_index);
  fit.kappa_interval = compute_interval(kappa_index);
  fit.lambda_interval = compute_interval(lambda_index);
}

}  // namespace

Fit fit_scalability(std::vector<FitPoint> points) {
  std::ranges::stable_sort(points, {}, &FitPoint::concurrency);
  std::set<double> concurrencies;
  double max_throughput_per_thread = 0;
  for (const auto& point : points) {
    concurrencies.insert(point.concurrency);
    max_throughput_per_thread = std::max(max_throughput_per_thread, point.throughput / point.concurrency);
  }
  if (concurrencies.size() < 3)
    throw InputError(
        fmt::format("a fit needs at least 3 different concurrencies, and there are {}", concurrencies.size()));
  if (max_throughput_per_thread <= 0) throw InputError("every throughput is 0");

  const double max_concurrency = points.back().concurrency;
  Coefficients coefficients(0, 0, max_throughput_per_thread);
  for (const double sigma : {0.0, 0.03, 0.5}) {
    const auto candidate = minimize_squared_error(
        {sigma, std::min(1.0, 1 / (max_concurrency * max_concurrency)), max_throughput_per_thread}, points);
    if (compute_squared_error(candidate, points) < compute_squared_error(coefficients, points))
      coefficients = candidate;
  }
  // Rounding error in a kappa of 0 would give a spurious peak at a very large concurrency.
  if (coefficients[kappa_index] * max_concurrency * max_concurrency < 1e-9) coefficients[kappa_index] = 0;

  Fit fit;
  fit.sigma = coefficients[sigma_index];
  fit.kappa = coefficients[kappa_index];
  fit.lambda = coefficients[lambda_index];
  fit.points = std::move(points);
  add_confidence_intervals(fit, coefficients);
  if (fit.kappa > 0) {
    fit.peak_concurrency = std::max(1.0, std::sqrt((1 - fit.sigma) / fit.kappa));
    fit.peak_throughput = compute_throughput(coefficients, *fit.peak_concurrency);
  }
  fit.extrapolates = !fit.peak_concurrency || *fit.peak_concurrency > max_concurrency;
  const double curve_end = std::clamp(1.2 * fit.peak_concurrency.value_or(0), max_concurrency, 3 * max_concurrency);
  for (int step = 0; step <= 80; ++step) {
    const double n = std::pow(curve_end, step / 80.0);
    fit.curve.push_back({n, compute_throughput(coefficients, n)});
  }
  return fit;
}

}  // namespace pooltune::model
