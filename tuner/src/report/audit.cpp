#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/enum_names.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "record/audit.hpp"
#include "report/report.hpp"
#include "report/sections.hpp"

namespace pooltune::report {
namespace {

std::string format_setting(const ConfiguredPool& pool, const char* field, const std::optional<std::string>& value) {
  if (std::ranges::count(pool.unresolved, field) > 0) return "unknown";
  const bool is_default = std::ranges::count(pool.defaults, field) > 0;
  const bool is_unbounded = std::ranges::count(pool.unbounded, field) > 0;
  return value.value_or(is_unbounded ? "unbounded" : "-") + (is_default ? "*" : "");
}

std::string format_location(const Finding& finding) {
  return finding.line ? fmt::format("{}:{}: ", finding.file, *finding.line) : "";
}

std::string explain_finding(const Finding& finding) {
  return finding.message + (finding.fix.empty() ? "." : ". Fix: " + finding.fix + ".");
}

std::string escape_annotation_data(const std::string& text) {
  return replace_all(replace_control_characters(text), "%", "%25");
}

}  // namespace

void add_audit(Document& document, const Record& record) {
  const auto format_finding_count = [&](Severity severity) {
    return format_count(static_cast<double>(std::ranges::count(record.findings, severity, &Finding::severity)),
                        to_name(severity));
  };
  document.add_headline(record.pools.empty() && record.findings.empty()
                            ? "The settings configure no pool, so Spring Boot's defaults apply."
                            : fmt::format("{} and {} in {}.", format_finding_count(Severity::error),
                                          format_finding_count(Severity::warning),
                                          format_count(static_cast<double>(record.pools.size()), "pool")));
  Table table{{make_text_column("pool"), {"core"}, {"max"}, {"queue"}, {"keep-alive"}}};
  const auto format_integer = [](const std::optional<int>& number) {
    return number ? std::optional(std::to_string(*number)) : std::nullopt;
  };
  for (const auto& pool : record.pools) {
    table.rows.push_back(
        {pool.prefix, format_setting(pool, "core", format_integer(pool.core)),
         format_setting(pool, "max", format_integer(pool.max)),
         format_setting(pool, "queue_capacity", format_integer(pool.queue_capacity)),
         format_setting(pool, "keep_alive_seconds",
                        pool.keep_alive ? std::optional(format_time(*pool.keep_alive)) : std::nullopt)});
  }
  document.add_table(std::move(table));
  for (const auto& finding : record.findings) {
    const auto line = fmt::format("{}{}: {}: {} [{}]", format_location(finding), to_name(finding.severity),
                                  finding.prefix, explain_finding(finding), finding.rule);
    finding.severity == Severity::note ? document.add_paragraph(line) : document.add_warning(line);
  }
  if (record.pools.size() == 1 && record.pools.front().prefix == "executor" && !record.pools.front().line) return;
  document.add_paragraph(
      "* marks a default. Executors that are defined in code are not seen: check one with audit --core --max --queue.");
}

std::string to_annotations(const Record& record) {
  const auto escape_property = [](const std::string& text) {
    return replace_all(replace_all(escape_annotation_data(text), ":", "%3A"), ",", "%2C");
  };
  std::string text;
  for (const auto& finding : record.findings) {
    text += fmt::format(
        "::{} {}title={}::{}\n", finding.severity == Severity::note ? "notice" : to_name(finding.severity),
        finding.line ? fmt::format("file={},line={},", escape_property(finding.file), *finding.line) : "",
        escape_property(finding.rule), escape_annotation_data(finding.prefix + ": " + explain_finding(finding)));
  }
  return text;
}

}  // namespace pooltune::report
