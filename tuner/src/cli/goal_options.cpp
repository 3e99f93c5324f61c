#include "cli/goal_options.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "domain/configuration.hpp"
#include "domain/goal.hpp"

namespace pooltune::cli {

Goal parse_slo(std::string_view text) {
  const auto parts = split(text, '=');
  if (parts.size() != 2) throw InputError("expected a percentile and a time, such as p99=50ms");
  const auto name = to_lower_case(trim(parts[0]));
  return {.percentile = name == "p99.9" ? Percentile::p999 : parse_enum<Percentile>(name),
          .limit = parse_positive_time(trim(parts[1]))};
}

void GoalOptions::declare_options(Command& command) {
  command.add_option("--rate", "RATE", "Tasks arrive at this rate, such as 800/s", rates_, [](const std::string& text) {
    std::vector<double> rates;
    for (const auto item : split(text, ',')) {
      if (trim(item).starts_with('0') && !trim(item).starts_with("0.") && !rates.empty())
        throw InputError("write a rate without a thousands separator");
      rates.push_back(parse_rate(trim(item)));
    }
    return rates;
  });
  command.add_option("--slo", "GOAL", "The latency to keep at that rate, such as p99=50ms", slo_, parse_slo);
  command.add_option("--arrivals", "KIND", "poisson (default), constant or bursty", arrivals_, parse_enum<Arrivals>);
}

std::optional<Goal> GoalOptions::get_goal(bool allow_several_rates) const {
  if (rates_.size() > 1 && !allow_several_rates) throw InputError("--rate: only sweep takes several rates");
  if (rates_.empty() && (slo_ || arrivals_))
    throw InputError(std::string(slo_ ? "--slo" : "--arrivals") + " needs --rate, such as --rate 800/s");
  if (rates_.empty()) return std::nullopt;
  auto goal = slo_.value_or(Goal{});
  goal.load = *list_loads().front();
  return goal;
}

std::vector<std::optional<Load>> GoalOptions::list_loads() const {
  std::vector<std::optional<Load>> loads(rates_.size());
  std::ranges::transform(rates_, loads.begin(), [&](double rate) {
    return Load{rate, arrivals_.value_or(Arrivals::poisson)};
  });
  return loads;
}

}  // namespace pooltune::cli
