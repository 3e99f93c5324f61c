#pragma once

#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/json_text.hpp"
#include "record/record.hpp"

namespace pooltune {

std::string to_json(const Record& record);
Json to_json_value(const Record& record);
/// The JSON Schema of a record.
std::string generate_record_schema();

/// Throws InputError for text that is not a record, or is one from a newer format.
Record parse_record(std::string_view text);
Record load_record(const Path& path);

}  // namespace pooltune
