#include "cli/output_file.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <algorithm>
#include <fstream>

#include "base/atomic_file.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"
#include "cli/exit_status.hpp"
#include "record/json.hpp"

namespace pooltune::cli {
namespace {

enum class ExistingContent { none, record, report, foreign };

ExistingContent classify_existing_file(const Path& path) {
  constexpr std::size_t max_report_bytes = 1024 * mebibyte;
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent) || std::filesystem::is_empty(path, absent))
    return ExistingContent::none;
  std::string header(512, '\0');
  std::ifstream(path, std::ios::binary).read(header.data(), std::ssize(header));
  // Records and HTML pages identify themselves, so they stay replaceable after a copy or a checkout.
  if (Regex(R"(^\s*\{\s*"schema_version":\s*\d+,\s*"pooltune_version")").matches(header))
    return ExistingContent::record;
  if (header.starts_with("<!DOCTYPE html>") && header.find("<title>pooltune: ") != std::string::npos)
    return ExistingContent::report;
  const bool is_unmodified_report = std::filesystem::file_size(path) <= max_report_bytes &&
                                    matches_stored_checksum(path, read_file(path, max_report_bytes));
  return is_unmodified_report ? ExistingContent::report : ExistingContent::foreign;
}

void require_replaceable(const Path& path, OutputKind kind) {
  const auto existing = classify_existing_file(path);
  if (existing == ExistingContent::foreign) {
    throw InputError(
        fmt::format("--out {}: the file exists, and pooltune did not write it or it was edited since; "
                    "delete it, or choose another name{}",
                    path.string(), kind == OutputKind::record ? ". --out saves the JSON record, not settings" : ""));
  }
  if (existing == ExistingContent::record && kind == OutputKind::report)
    throw InputError(fmt::format(
        "--out {}: the file is a saved run, which a report must not replace; choose another name", path.string()));
}

/// `run.partial.json` for `run.json`; numbered if that name holds something other than a record.
Path find_partial_path(const Path& path) {
  for (int index = 1;; ++index) {
    auto partial = path;
    partial.replace_extension(
        fmt::format(".partial{}{}", index > 1 ? std::to_string(index) : "", path.extension().string()));
    const auto existing = classify_existing_file(partial);
    if (existing == ExistingContent::none || existing == ExistingContent::record) return partial;
  }
}

}  // namespace

OutputFile::OutputFile(Path path, OutputKind kind, const std::vector<Path>& inputs)
    : path_(std::move(path)), kind_(kind) {
  std::error_code absent;
  const bool exists = std::filesystem::is_regular_file(path_, absent);
  for (const auto& input : inputs) {
    const auto directory = std::filesystem::absolute(path_, absent).parent_path();
    if (exists &&
        (std::filesystem::equivalent(path_, input, absent) || std::filesystem::equivalent(directory, input, absent)))
      throw InputError(
          fmt::format("--out {}: the file is an input of this command; choose another name", path_.string()));
  }
  require_writable(path_);
  require_replaceable(path_, kind_);
}

void OutputFile::save_record(const Record& record) const {
  require_replaceable(path_, kind_);  // the measured program may have created it since
  if (has_result(record) || classify_existing_file(path_) == ExistingContent::none)
    return write_file(path_, to_json(record));
  const auto partial_path = find_partial_path(path_);
  write_file(partial_path, to_json(record));
  write_all(STDERR_FILENO, replace_control_characters(
                               fmt::format("pooltune: the run has no result, so {} is unchanged; its trials are in {}",
                                           path_.string(), partial_path.string())) +
                               "\n");
}

void OutputFile::save_report(std::string_view text) const { write_file(path_, text); }

}  // namespace pooltune::cli
