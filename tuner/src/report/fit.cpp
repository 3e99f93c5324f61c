#include <fmt/format.h>

#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "domain/range.hpp"
#include "report/formatting.hpp"
#include "report/sections.hpp"

namespace pooltune::report {

void add_fit(Document& document, const Fit& fit) {
  if (fit.peak_concurrency) {
    document.add_headline(fmt::format("The fit predicts a peak of {} at a concurrency of {}.",
                                      format_optional(fit.peak_throughput, format_number),
                                      format_number(*fit.peak_concurrency)));
  } else {
    document.add_headline(fit.sigma > 1e-9 ? fmt::format("The fit has no peak: throughput approaches {}.",
                                                         format_number(fit.lambda / fit.sigma))
                                           : "The fit has no peak: throughput grows in proportion.");
  }
  document.add_paragraph(fmt::format(
      "X(N) = lambda N / (1 + sigma (N-1) + kappa N (N-1)), by least squares on {} points.", fit.points.size()));
  const auto make_row = [](const char* name, double value, const std::optional<Range<double>>& interval,
                           const char* meaning) {
    return std::vector<std::string>{
        name, fmt::format("{:.5g}", value),
        format_optional(interval, [](auto range) { return fmt::format("{:.3g} to {:.3g}", range.low, range.high); }),
        meaning};
  };
  document.add_table({{make_text_column(), {"estimate"}, {"95% interval"}, make_text_column()},
                      {make_row("sigma", fit.sigma, fit.sigma_interval, "contention: the share of work that queues"),
                       make_row("kappa", fit.kappa, fit.kappa_interval, "coherence: the cost of each pair"),
                       make_row("lambda", fit.lambda, fit.lambda_interval, "throughput at a concurrency of 1")}});
  if (fit.extrapolates && !fit.points.empty()) {
    document.add_warning(
        fmt::format("That extrapolates: the points end at a concurrency of {}, and a fit can be far off beyond them. "
                    "Measure larger sizes.",
                    format_number(fit.points.back().concurrency)));
  }
  if (!fit.lambda_interval)
    document.add_warning("There are too few points for intervals: three coefficients fit any three points.");
  if (fit.peak_concurrency && fit.kappa_interval && fit.kappa_interval->low <= 0)
    document.add_warning("The interval of kappa includes 0, so there may be no peak at all.");
  if (fit.peak_throughput && fit.residual_error > 0.05 * *fit.peak_throughput) {
    document.add_warning(
        "The law fits these points poorly. It cannot follow a sharp knee, so trust the points over its peak.");
  }
}

}  // namespace pooltune::report
