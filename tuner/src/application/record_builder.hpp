#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/redaction.hpp"
#include "base/signals.hpp"
#include "record/record.hpp"

namespace pooltune::application {

/// Builds one command's record. Text from the command line and from child processes is redacted as it enters.
class RecordBuilder {
 public:
  /// Without a seed, it draws one.
  RecordBuilder(std::string command, const std::vector<std::string>& command_line, std::optional<std::uint64_t> seed);

  /// From now until this builder is destroyed, a signal lets the command save what it has measured.
  void defer_interrupts();

  /// Derives `verified`, its explanation and the verdict on the current size, which nothing else assigns.
  const Recommendation& add_recommendation(Recommendation recommendation);

  /// Adds the summaries and the elapsed time.
  const Record& finish_record();

  const Redactor redactor;
  Record record;

 private:
  Clock::time_point start_ = Clock::now();
  std::optional<DeferredInterrupts> deferred_interrupts_;
};

}  // namespace pooltune::application
