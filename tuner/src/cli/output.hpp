#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "application/record_builder.hpp"
#include "base/enum_names.hpp"
#include "base/files.hpp"
#include "cli/command.hpp"
#include "cli/output_file.hpp"
#include "emit/emit.hpp"

namespace pooltune::cli {

/// Throws InputError if standard output cannot be written, unless its reader has closed the pipe.
void print_text(std::string_view text);

/// The descriptor is a terminal that accepts escape sequences.
bool is_terminal(int descriptor);

enum class OutputFormat { text, json, markdown, csv, html, github };

constexpr auto get_enum_names(OutputFormat) {
  using enum OutputFormat;
  return std::to_array<EnumName<OutputFormat>>(
      {{text, "text"}, {json, "json"}, {markdown, "markdown"}, {csv, "csv"}, {html, "html"}, {github, "github"}});
}

/// Where a command's record goes, and in what format.
class OutputOptions {
 public:
  /// `--json`, `--format` and `--out`.
  void declare_options(Command& command, std::string out_help = "Save the run's record");
  /// `--emit`, `--pool` and `--replicas`.
  void declare_emit_options(Command& command);

  /// Refuses conflicting options, and an `--out` that would destroy data, before any time is spent. `inputs` are the
  /// files and directories that the command reads.
  application::RecordBuilder start_record(const std::vector<std::string>& command_line,
                                          const std::vector<Path>& inputs = {}, std::optional<std::uint64_t> seed = {});
  /// Saves and prints the record. If one of the two fails, the other still happens.
  void write_record(const Record& record) const;
  /// Prints the saved run at `path`, or writes what it would print to `--out`.
  void write_report(const Path& path);

  std::optional<emit::Format> get_emit_format() const noexcept { return emit_format_; }
  const std::string& get_pool_prefix() const noexcept { return emit_options_.pool; }

 private:
  void validate_options(OutputKind kind, const std::vector<Path>& inputs);
  OutputFormat get_format() const { return json_ ? OutputFormat::json : format_.value_or(OutputFormat::text); }
  std::string render_record(const Record& record, bool use_colour) const;

  bool json_ = false;
  std::optional<OutputFormat> format_;
  std::optional<Path> path_;
  std::optional<OutputFile> file_;
  std::optional<emit::Format> emit_format_;
  emit::EmitOptions emit_options_;
};

}  // namespace pooltune::cli
