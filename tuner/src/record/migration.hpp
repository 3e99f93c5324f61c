#pragma once

#include "base/json_text.hpp"
#include "record/record.hpp"

namespace pooltune {

/// Derives the fields that `json`, the text of `record`, lacks and whose defaults would change its meaning.
void migrate_record(const Json& json, Record& record);

}  // namespace pooltune
