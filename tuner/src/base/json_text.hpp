#pragma once

#include <exception>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace pooltune {

using Json = nlohmann::ordered_json;

/// Throws InputError for text that is not JSON, with the line, and for text past the limits on depth and value count.
Json parse_json(std::string_view text);

/// The JSON library's message, without its error code.
std::string get_json_error_message(const std::exception& error);

}  // namespace pooltune
