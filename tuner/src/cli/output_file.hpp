#pragma once

#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "record/record.hpp"

namespace pooltune::cli {

enum class OutputKind { record, report };

/// The file of `--out`. It replaces only what pooltune wrote and can write again.
class OutputFile {
 public:
  /// Throws InputError if `path` is not writable, is one of `inputs` or lies in one, is a non-empty file that pooltune
  /// did not write, or is a record that a report would replace.
  OutputFile(Path path, OutputKind kind, const std::vector<Path>& inputs);

  /// A record without a result never replaces an earlier one: it is saved beside it, and standard error says where.
  void save_record(const Record& record) const;
  void save_report(std::string_view text) const;

 private:
  Path path_;
  OutputKind kind_;
};

}  // namespace pooltune::cli
