// Scores each way to choose a size against a measured curve, on the real workloads or on random synthetic tasks.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>

#include <algorithm>
#include <cmath>

#include "application/record_builder.hpp"
#include "base/atomic_file.hpp"
#include "domain/size_verdict.hpp"
#include "methods.hpp"
#include "record/json.hpp"
#include "reference.hpp"
#include "scan.hpp"
#include "stats/random.hpp"
#include "system/topology.hpp"
#include "workload/catalogue.hpp"
#include "workload/described.hpp"

namespace pooltune::accuracy {
namespace {

/// S from 20 us to 20 ms, and W/S from 0 to 200. A wait is at most 15 ms, or the scans would take hours.
TaskShape draw_shape(stats::Random& random) {
  const auto draw_between = [&](double low, double high) { return low * std::pow(high / low, random.draw_uniform()); };
  const auto round_duration = [](double seconds) { return Seconds(std::round(seconds * 1e6) / 1e6); };
  TaskShape shape{.cpu = round_duration(draw_between(20e-6, 20e-3))};
  if (random.draw_uniform() > 0.15)
    shape.wait = round_duration(std::min(0.015, shape.cpu.count() * draw_between(0.5, 200)));
  shape.distribution = static_cast<Distribution>(random() % 3);
  const double extra = random.draw_uniform();
  if (extra < 0.2) shape.cpu -= shape.lock = round_duration(shape.cpu.count() * draw_between(0.5, 0.9));
  if (extra > 0.75 && shape.wait > Seconds()) shape.slots = static_cast<int>(draw_between(2, 40));
  return shape;
}

Topology restrict_to_cpus(const std::vector<int>& all, std::size_t count) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (std::size_t i = 0; i < std::min(count, all.size()); ++i) CPU_SET(all[i], &mask);
  sched_setaffinity(0, sizeof(mask), &mask);
  return system::detect_topology();
}

class AccuracyStudy {
 public:
  AccuracyStudy(std::uint64_t seed, Seconds scan_timeout)
      : builder_("accuracy", {}, seed), scan_timeout_(scan_timeout) {
    builder_.record.topology = system::detect_topology();
    fmt::print("| workload | CPUs | knee | reference error | pooltune: size, share of the peak, seconds | right |\n");
    fmt::print("|---|---|---|---|---|---|\n");
  }

  Topology select_cpus(std::size_t count) const { return restrict_to_cpus(builder_.record.topology->cpus, count); }

  /// The searches alternate with the reference's rounds, so that both see the same machine.
  void score_workload(const workload::Workload& workload, const Topology& topology, int search_count) {
    ReferenceScan scan(workload, topology, builder_.record.seed);
    std::vector<Answer> searches;
    for (int index = 0; index < search_count; ++index) {
      scan.run_rounds(scan_timeout_ / (search_count + 1));
      searches.push_back(run_pooltune(workload, topology));
    }
    const auto others = run_other_methods(workload, topology);
    scan.run_rounds(scan_timeout_ / (search_count + 1));
    const auto& reference = scan.get_reference();
    for (const auto& answer : others) add_score(answer, reference);
    std::vector<std::string> cells;
    int right_count = 0;
    for (const auto& answer : searches) {
      add_score(answer, reference);
      right_count += answer.is_verified && reference.is_right_size(answer.size) ? 1 : 0;
      cells.push_back(fmt::format("{}{}, {:.0f}%, {:.1f}", answer.size, answer.is_verified ? "" : " (not verified)",
                                  100 * reference.get_share(answer.size), answer.time.count()));
    }
    fmt::print("| {} | {} | {} | {:.1f}% | {} | {} of {} |\n", workload.name, topology.cpus.size(),
               reference.get_knee(), 100 * reference.get_error(), fmt::join(cells, "; "), right_count, search_count);
    std::fflush(stdout);
  }

  void write_results(const Path& file) {
    fmt::print(
        "\n| method | right size | throughput lost | worst | excess threads | seconds |\n|---|---|---|---|---|---|\n");
    for (const auto& method : builder_.record.methods) {
      fmt::print("| {} | {:.0f}% | {:.1f}% | {:.0f}% | {:.1f} | {:.1f} |\n", method.name, 100 * method.right_share,
                 100 * method.throughput_lost, 100 * method.worst_share, method.excess_threads, method.time.count());
    }
    write_file(file, to_json(builder_.finish_record()));
  }

 private:
  /// Updates the method's running means.
  void add_score(const Answer& answer, const Reference& reference) {
    auto& methods = builder_.record.methods;
    const double count = ++answer_counts_[answer.method];
    if (count == 1) methods.push_back({answer.method});
    auto& method = *std::ranges::find(methods, answer.method, &MethodScore::name);
    const double share = reference.get_share(answer.size);
    const int excess = std::max(0, answer.size - compute_max_right_size(reference.get_knee()));
    method.right_share += ((reference.is_right_size(answer.size) ? 1 : 0) - method.right_share) / count;
    method.throughput_lost += (1 - share - method.throughput_lost) / count;
    method.worst_share = std::min(method.worst_share, share);
    method.excess_threads += (excess - method.excess_threads) / count;
    method.time += (answer.time - method.time) / count;
  }

  application::RecordBuilder builder_;
  Seconds scan_timeout_;
  std::map<std::string, int> answer_counts_;
};

void run_study(std::uint64_t seed, Seconds scan_timeout, const Path& file, const std::vector<std::string>& subjects) {
  AccuracyStudy study(seed, scan_timeout);
  stats::Random random(seed);
  for (const auto& subject : subjects) {
    if (std::ranges::all_of(subject, [](unsigned char character) { return std::isdigit(character); })) {
      for (int index = 0; index < std::stoi(subject); ++index) {
        const auto topology = study.select_cpus(1 + random() % 2);
        study.score_workload(workload::make_described_workload(draw_shape(random), seed), topology, 1);
      }
      continue;
    }
    for (const std::size_t cpu_count : {1, 2}) {
      const auto topology = study.select_cpus(cpu_count);
      study.score_workload(workload::make_named_workload(subject, {}, topology), topology, 3);
    }
  }
  study.write_results(file);
}

}  // namespace
}  // namespace pooltune::accuracy

int main(int argc, char** argv) {
  if (argc < 4) {
    fmt::print(stderr, "usage: accuracy_study SEED SCAN_SECONDS FILE [WORKLOAD... | SYNTHETIC_TASK_COUNT]\n");
    return 2;
  }
  const std::vector<std::string> subjects(argv + 4, argv + argc);
  pooltune::accuracy::run_study(std::stoull(argv[1]), pooltune::Seconds(std::stod(argv[2])), argv[3],
                                subjects.empty() ? pooltune::workload::list_workload_names() : subjects);
}
