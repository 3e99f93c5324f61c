#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pooltune::spring {

/// One key of a Spring configuration. A YAML list of scalars is one value, with commas.
struct Property {
  std::string key;
  std::string value;
  int line = 0;
  std::string file{};
};

/// The properties between two document separators of a file.
using Document = std::vector<Property>;

/// Both throw InputError, with the line number but none of the text, which may contain passwords.
std::vector<Document> parse_properties(std::string_view text);
std::vector<Document> parse_yaml(std::string_view text);

}  // namespace pooltune::spring
