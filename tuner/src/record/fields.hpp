#pragma once

// The JSON key of every field. Reading and writing both walk these lists, so they cannot disagree.
// A visit assigns to its object only when the reader supplied a value, so the writer may pass a const object.
#include "domain/goal.hpp"
#include "domain/measurement.hpp"
#include "domain/prediction.hpp"
#include "domain/recommendation.hpp"
#include "domain/task_shape.hpp"
#include "domain/thread_group.hpp"
#include "domain/topology.hpp"
#include "record/audit.hpp"
#include "record/comparison.hpp"
#include "record/record.hpp"

namespace pooltune {

template <class T>
void visit_fields(auto& visit, Range<T>& range) {
  visit("low", range.low);
  visit("high", range.high);
}

void visit_fields(auto& visit, Cache& cache) {
  visit("name", cache.name);
  visit("bytes", cache.bytes);
  visit("count", cache.count);
}

void visit_fields(auto& visit, CoreKind& kind) {
  visit("cores", kind.cores);
  visit("hardware_threads", kind.hardware_threads);
}

void visit_fields(auto& visit, Topology& topology) {
  visit("packages", topology.packages);
  visit("numa_nodes", topology.numa_nodes);
  visit("cores", topology.cores);
  visit("hardware_threads", topology.hardware_threads);
  visit("cpu_quota", topology.cpu_quota);
  visit("effective_cpus", topology.effective_cpus);
  visit("cpus", topology.cpus);
  visit("cpu_model", topology.cpu_model);
  visit("caches", topology.caches);
  visit("core_kinds", topology.core_kinds);
  visit("cgroup_version", topology.cgroup_version);
  visit("cpu_quota_state", topology.cpu_quota_state);
  visit("cpu_quota_period_seconds", topology.cpu_quota_period);
  visit("cpu_quota_file", topology.cpu_quota_file);
  visit("cpu_weight", topology.cpu_weight);
  visit("memory_bytes", topology.memory_bytes);
  visit("memory_limit_bytes", topology.memory_limit_bytes);
  visit("memory_limit_file", topology.memory_limit_file);
  visit("notes", topology.notes);
}

void visit_fields(auto& visit, Machine& machine) {
  visit("host", machine.host);
  visit("kernel", machine.kernel);
  visit("architecture", machine.architecture);
  visit("build_type", machine.build_type);
}

void visit_fields(auto& visit, Latency& latency) {
  visit("mean", latency.mean);
  visit("p50", latency.p50);
  visit("p90", latency.p90);
  visit("p95", latency.p95);
  visit("p99", latency.p99);
  visit("p999", latency.p999);
  visit("max", latency.max);
}

void visit_fields(auto& visit, Load& load) {
  visit("rate", load.rate);
  visit("arrivals", load.arrivals);
}

void visit_fields(auto& visit, TaskClass& task_class) {
  visit("name", task_class.name);
  visit("submitted", task_class.submitted);
  visit("completed", task_class.completed);
  visit("rejected", task_class.rejected);
  visit("latency_seconds", task_class.latency);
}

/// `workers` repeats the parameter of that name, and is its only source in a record without `parameters`.
void visit_parameters(auto& visit, std::vector<Parameter>& parameters) {
  auto workers = find_value(parameters, ParameterRole::processes);
  visit("workers", workers);
  visit("parameters", parameters);
  if (workers && parameters.empty()) parameters.push_back(make_parameter("workers", *workers));
}

/// The fields of a failure are flattened into the trial.
void visit_failure(auto& visit, std::optional<Failure>& failure) {
  auto flattened = failure.value_or(Failure{});
  auto message = failure ? std::optional(failure->message) : std::nullopt;
  bool out_of_memory = flattened.kind == FailureKind::out_of_memory;
  bool timed_out = flattened.kind == FailureKind::timeout;
  visit("failure", message);
  visit("out_of_memory", out_of_memory);
  visit("timed_out", timed_out);
  visit("retried", flattened.retried);
  visit("output", flattened.output);
  if (failure || !message) return;
  flattened.message = *message;
  flattened.kind = out_of_memory ? FailureKind::out_of_memory : timed_out ? FailureKind::timeout : FailureKind::error;
  failure = flattened;
}

void visit_fields(auto& visit, Configuration& configuration) {
  visit("size", configuration.size);
  visit("core", configuration.core);
  visit("queue", configuration.queue);
  visit("policy", configuration.policy);
  visit("growth", configuration.growth);
  visit("pinned", configuration.pinned);
  visit("layout", configuration.layout);
  visit_parameters(visit, configuration.parameters);
  visit("load", configuration.load);
  visit("name", configuration.name);
}

void visit_fields(auto& visit, MeasurementData& trial) {
  visit("workload", trial.workload);
  visit_fields(visit, trial.configuration);
  visit("round", trial.round);
  visit("runs", trial.run_count);
  visit_failure(visit, trial.failure);
  visit("disturbed", trial.host.disturbed);
  visit("interfering_process", trial.host.interfering_process);
  visit("overloaded", trial.open_loop.overloaded);
  visit("predicted", trial.predicted);
  visit("score", trial.score);
  visit("throughput", trial.throughput);
  visit("throughput_interval", trial.precision.interval);
  visit("throughput_error", trial.precision.standard_error);
  visit("window_seconds", trial.window);
  visit("ended_by", trial.precision.ended_by);
  visit("latency_seconds", trial.latency.total);
  visit("queue_seconds", trial.latency.queue);
  visit("run_seconds", trial.latency.run);
  visit("thin_percentiles", trial.latency.undersampled_percentiles);
  visit("classes", trial.classes);
  visit("wait_probability", trial.open_loop.wait_probability);
  visit("generator_lag_seconds", trial.open_loop.generator_lag);
  visit("generator_lagged", trial.open_loop.generator_lagged);
  visit("submitted", trial.counts.submitted);
  visit("completed", trial.counts.completed);
  visit("rejected", trial.counts.rejected);
  visit("discarded", trial.counts.discarded);
  visit("unfinished", trial.counts.unfinished);
  visit("service_seconds", trial.task.service);
  visit("wait_seconds", trial.task.wait);
  visit("run_queue_seconds", trial.task.run_queue);
  visit("context_switches_per_task", trial.task.context_switches);
  visit("cpus_used", trial.cpu.tasks);
  visit("server_cpus", trial.cpu.server);
  visit("harness_cpus", trial.cpu.harness);
  visit("other_cpus", trial.host.other_cpus);
  visit("steal_cpus", trial.host.steal_cpus);
  visit("throttled_fraction", trial.host.throttled_fraction);
  visit("peak_threads", trial.peak.threads);
  visit("peak_program_threads", trial.peak.program_threads);
  visit("peak_memory_bytes", trial.peak.memory_bytes);
}

void visit_fields(auto& visit, CurrentSize& current) {
  visit("size", current.size);
  visit("verdict", current.verdict);
  visit("share_of_peak", current.share_of_peak);
}

void visit_fields(auto& visit, TaskShape& task) {
  visit("cpu_seconds", task.cpu);
  visit("lock_seconds", task.lock);
  visit("wait_seconds", task.wait);
  visit("slots", task.slots);
  visit("distribution", task.distribution);
}

void visit_fields(auto& visit, SettingRationale& reason) {
  visit("setting", reason.setting);
  visit("reason", reason.reason);
}

void visit_fields(auto& visit, Goal& goal) {
  visit_fields(visit, goal.load);
  visit("percentile", goal.percentile);
  visit("limit_seconds", goal.limit);
}

void visit_fields(auto& visit, GoalOutcome& outcome) {
  visit_fields(visit, outcome.goal);
  visit("met", outcome.met);
  visit("fewest_threads", outcome.min_threads);
  visit("latency_seconds", outcome.latency);
  visit("highest_rate", outcome.highest_rate);
  visit("stack_bytes", outcome.stack_bytes);
  visit("queue_bytes", outcome.queue_bytes);
  visit("reasons", outcome.reasons);
  visit("remedies", outcome.remedies);
}

void visit_fields(auto& visit, SearchEvidence& evidence) {
  visit("max_size_examined", evidence.max_size_examined);
  visit("confidence", evidence.confidence);
  visit("share_of_peak", evidence.share_of_peak);
  visit("plausible_sizes", evidence.plausible_sizes);
  visit("time_to_verify_seconds", evidence.time_to_verify);
  visit("declines_after", evidence.declines_after);
  visit("min_failed_size", evidence.min_failed_size);
  visit("failed_sizes_hang", evidence.failed_sizes_hang);
  visit("saturates_one_cpu", evidence.saturates_one_cpu);
}

void visit_fields(auto& visit, Recommendation& recommendation) {
  visit("workload", recommendation.workload);
  visit("size", recommendation.size);
  visit_parameters(visit, recommendation.parameters);
  visit("fixed_process_count", recommendation.fixed_process_count);
  visit("basis", recommendation.basis);
  bool counts_connections = recommendation.size_role == ParameterRole::connections;
  visit("counts_connections", counts_connections);
  visit("size_role", recommendation.size_role);
  if (counts_connections && recommendation.size_role == ParameterRole::threads)
    recommendation.size_role = ParameterRole::connections;
  visit("verified", recommendation.verified);
  visit("unverified_reason", recommendation.unverified);
  visit("doubt", recommendation.unverified_explanation);
  visit("limited_by", recommendation.limited_by);
  visit("cpu_budget", recommendation.cpu_budget);
  visit("formula_size", recommendation.formula_size);
  visit("service_seconds", recommendation.service);
  visit("wait_seconds", recommendation.wait);
  visit("wait_service_ratio", recommendation.wait_service_ratio);
  visit("wait_is_upper_bound", recommendation.wait_is_upper_bound);
  visit("evidence", recommendation.evidence);
  visit("right_sizes", recommendation.right_sizes);
  visit("throughput", recommendation.throughput);
  visit("peak_throughput", recommendation.peak_throughput);
  visit("peak_cpus_used", recommendation.peak_cpus_used);
  visit("task", recommendation.task);
  visit("goal", recommendation.goal);
  visit("core", recommendation.core);
  visit("max", recommendation.max);
  visit("queue_capacity", recommendation.queue_capacity);
  visit("policy", recommendation.policy);
  visit("keep_alive_seconds", recommendation.keep_alive);
  visit("current", recommendation.current);
  visit("sizes_tried", recommendation.sizes_tried);
  visit("notes", recommendation.notes);
}

void visit_fields(auto& visit, Prediction& prediction) {
  visit("method", prediction.method);
  visit("throughput", prediction.throughput);
  visit("wait_probability", prediction.wait_probability);
  visit("rejected_fraction", prediction.rejected_fraction);
  visit("latency_seconds", prediction.latency);
  visit("overloaded", prediction.overloaded);
}

void visit_fields(auto& visit, FitPoint& point) {
  visit("concurrency", point.concurrency);
  visit("throughput", point.throughput);
}

void visit_fields(auto& visit, Fit& fit) {
  visit("sigma", fit.sigma);
  visit("kappa", fit.kappa);
  visit("lambda", fit.lambda);
  visit("sigma_interval", fit.sigma_interval);
  visit("kappa_interval", fit.kappa_interval);
  visit("lambda_interval", fit.lambda_interval);
  visit("peak_concurrency", fit.peak_concurrency);
  visit("peak_throughput", fit.peak_throughput);
  visit("residual_error", fit.residual_error);
  visit("extrapolates", fit.extrapolates);
  visit("points", fit.points);
  visit("curve", fit.curve);
}

void visit_fields(auto& visit, ThreadGroup& group) {
  visit("name", group.name);
  visit("threads", group.threads);
  visit("cpus_used", group.cpus_used);
  visit("run_queue_threads", group.run_queue_threads);
  visit("blocked_threads", group.blocked_threads);
  visit("idle_threads", group.idle_threads);
  visit("uncertain_threads", group.uncertain_threads);
  visit("wait_service_ratio", group.wait_service_ratio);
  visit("cpu_budget", group.cpu_budget);
  visit("needed_size", group.needed_size);
  visit("formula_size", group.formula_size);
  visit("condition", group.condition);
}

void visit_fields(auto& visit, ConfiguredPool& pool) {
  visit("prefix", pool.prefix);
  visit("kind", pool.kind);
  visit("core", pool.core);
  visit("max", pool.max);
  visit("queue_capacity", pool.queue_capacity);
  visit("keep_alive_seconds", pool.keep_alive);
  visit("core_timeout", pool.core_timeout);
  visit("defaults", pool.defaults);
  visit("unbounded", pool.unbounded);
  visit("unresolved", pool.unresolved);
  visit("file", pool.file);
  visit("line", pool.line);
}

void visit_fields(auto& visit, Finding& finding) {
  visit("prefix", finding.prefix);
  visit("rule", finding.rule);
  visit("severity", finding.severity);
  visit("file", finding.file);
  visit("line", finding.line);
  visit("message", finding.message);
  visit("fix", finding.fix);
}

void visit_fields(auto& visit, Comparison& comparison) {
  visit("name", comparison.name);
  visit("metric", comparison.metric);
  visit("unit", comparison.unit);
  visit("higher_is_better", comparison.higher_is_better);
  visit("old", comparison.before);
  visit("new", comparison.after);
  visit("change", comparison.change);
  visit("interval", comparison.interval);
  visit("detectable", comparison.detectable);
  visit("threshold", comparison.threshold);
  visit("samples", comparison.samples);
  visit("verdict", comparison.verdict);
  visit("detail", comparison.detail);
}

void visit_fields(auto& visit, Timing& timing) {
  visit("scenario", timing.scenario);
  visit("contender", timing.contender);
  visit("seconds", timing.time);
}

void visit_fields(auto& visit, MethodScore& method) {
  visit("name", method.name);
  visit("right_share", method.right_share);
  visit("throughput_lost", method.throughput_lost);
  visit("worst_share", method.worst_share);
  visit("excess_threads", method.excess_threads);
  visit("seconds", method.time);
}

void visit_fields(auto& visit, Record& record) {
  visit("schema_version", record.schema_version);
  visit("pooltune_version", record.pooltune_version);
  visit("command", record.command);
  visit("command_line", record.command_line);
  visit("started_at", record.started_at);
  visit("elapsed_seconds", record.elapsed);
  visit("interrupted", record.interrupted);
  visit("seed", record.seed);
  visit("machine", record.machine);
  visit("topology", record.topology);
  visit("recommendations", record.recommendations);
  visit("trials", record.trials);
  visit("summaries", record.summaries);
  visit("probes", record.probes);
  visit("contrasts", record.contrasts);
  visit("score_name", record.score_name);
  visit("prediction", record.prediction);
  visit("fit", record.fit);
  visit("thread_groups", record.thread_groups);
  visit("pools", record.pools);
  visit("findings", record.findings);
  visit("comparisons", record.comparisons);
  visit("timings", record.timings);
  visit("methods", record.methods);
  visit("notes", record.notes);
}

}  // namespace pooltune
