#include "cli/output.hpp"

#include <unistd.h>
#include <algorithm>
#include <cstdlib>

#include "base/descriptor.hpp"
#include "base/text.hpp"
#include "cli/plot_renderer.hpp"
#include "record/json.hpp"
#include "report/report.hpp"

namespace pooltune::cli {
namespace {

std::string_view get_environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool should_use_colour() { return is_terminal(STDOUT_FILENO) && get_environment_variable("NO_COLOR").empty(); }

}  // namespace

void print_text(std::string_view text) {
  if (write_all(STDOUT_FILENO, text) || errno == EPIPE) return;
  throw_if_interrupted();
  throw InputError("cannot write to standard output: " + format_errno());
}

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && get_environment_variable("TERM") != "dumb"; }

void OutputOptions::declare_options(Command& command, std::string out_help) {
  command.add_flag("--json", "Print the run's record as JSON, and nothing else", json_);
  command.add_option("--format", "NAME", "text (default), json, markdown, csv, html, or github for an audit", format_,
                     parse_enum<OutputFormat>);
  command.add_option("--out", "FILE", std::move(out_help), path_);
}

void OutputOptions::declare_emit_options(Command& command) {
  command.add_option("--emit", "TARGET", "Print only settings: " + join(list_enum_names<emit::Format>(), ", "),
                     emit_format_, parse_enum<emit::Format>);
  command.add_option("--pool", "PREFIX", "The pool's prefix or name, such as myExecutor or server.tomcat",
                     emit_options_.pool);
  command.add_option("--replicas", "N", "For --emit hikari: the instances that share the database",
                     emit_options_.replicas, [](const std::string& text) { return parse_integer(text, 1, 100'000); });
}

void OutputOptions::validate_options(OutputKind kind, const std::vector<Path>& inputs) {
  if (emit_format_ && (json_ || format_))
    throw InputError(
        "--emit prints only settings, so it cannot go with --json or --format; save the record with --out");
  if (json_ && format_.value_or(OutputFormat::json) != OutputFormat::json)
    throw InputError("--json cannot go with another --format");
  if (emit_options_.replicas != 1 && emit_format_ != emit::Format::hikari)
    throw InputError("--replicas applies only to --emit hikari");
  if (path_) file_.emplace(*path_, kind, inputs);
}

application::RecordBuilder OutputOptions::start_record(const std::vector<std::string>& command_line,
                                                       const std::vector<Path>& inputs,
                                                       std::optional<std::uint64_t> seed) {
  validate_options(OutputKind::record, inputs);
  if (format_ == OutputFormat::github && command_line.at(1) != "audit")
    throw InputError("--format github is for audit");
  return {command_line.at(1), command_line, seed};
}

std::string OutputOptions::render_record(const Record& record, bool use_colour) const {
  if (emit_format_) {
    const auto has_size = [](const Recommendation& recommendation) { return recommendation.size.has_value(); };
    if (!record.interrupted && std::ranges::all_of(record.recommendations, has_size))
      return emit::emit_settings(record, {*emit_format_, emit_options_.pool, emit_options_.replicas});
    // Standard output may be redirected into a settings file.
    write_all(STDERR_FILENO, report::to_text(report::build_document(record)));
    return {};
  }
  switch (get_format()) {
    case OutputFormat::json:
      return to_json(record);
    case OutputFormat::markdown:
      return report::to_markdown(report::build_document(record));
    case OutputFormat::csv:
      return report::to_csv(record);
    case OutputFormat::html:
      return report::to_html(record, render_plots(record));
    case OutputFormat::github:
      return report::to_annotations(record);
    case OutputFormat::text:
      break;
  }
  return report::to_text(report::build_document(record), use_colour);
}

void OutputOptions::write_record(const Record& record) const {
  try {
    if (file_) file_->save_record(record);
  } catch (const InputError&) {
    print_text(render_record(record, should_use_colour()));
    throw;
  }
  print_text(render_record(record, should_use_colour()));
}

void OutputOptions::write_report(const Path& path) {
  validate_options(get_format() == OutputFormat::json ? OutputKind::record : OutputKind::report, {path});
  const auto text = render_record(load_record(path), !file_ && should_use_colour());
  if (emit_format_ && text.empty()) throw InputError("--emit: the run has no size to emit");
  file_ ? file_->save_report(text) : print_text(text);
}

}  // namespace pooltune::cli
