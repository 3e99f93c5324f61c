#include "cli/http_options.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "workload/http.hpp"

namespace pooltune::cli {

void HttpOptions::declare_options(Command& command, std::string url_help) {
  command.add_option("--url", "URL", std::move(url_help), request_.url);
  command.add_option("--method", "NAME", "The request's method (default GET, or POST with a body)", request_.method,
                     [](const std::string& text) {
                       if (text.empty() || !std::ranges::all_of(text, [](unsigned char character) {
                             return std::isalpha(character) != 0;
                           }))
                         throw InputError("expected a method such as POST");
                       return to_upper_case(text);
                     });
  command.arguments.push_back({"--header,-H", "'NAME: VALUE'",
                               "A request header; repeat it for more. It is never saved",
                               [this](const std::string& text) { request_.headers.push_back(text); }, false, true});
  command.add_option("--body", "TEXT", "The request's body, or @FILE. It is never saved", request_.body,
                     [](const std::string& text) { return text; });
}

std::optional<workload::HttpRequest> HttpOptions::get_request() const {
  for (const auto& header : request_.headers) {
    if (header.find(':') == std::string::npos || header != replace_control_characters(header))
      throw InputError("--header: expected one line of NAME: VALUE");
  }
  if (!request_.url.empty()) {
    auto request = request_;
    if (request.body && request.body->starts_with('@'))
      request.body = read_file(request.body->substr(1), 64 * mebibyte);
    return request;
  }
  if (!request_.method.empty() || !request_.headers.empty() || request_.body)
    throw InputError("--method, --header and --body need --url");
  return std::nullopt;
}

}  // namespace pooltune::cli
