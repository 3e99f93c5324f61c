#include "base/secret_scanner.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/regex.hpp"
#include "base/text.hpp"

namespace pooltune {
namespace {

constexpr std::string_view shell_whitespace = " \t\r\n";

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, text) > 0;
}

bool is_quote(char character) { return character == '"' || character == '\''; }

/// Lower-case words, split at punctuation and at camelCase boundaries.
std::vector<std::string> split_name(std::string_view name) {
  std::vector<std::string> words;
  unsigned char previous = 0;
  for (const unsigned char character : name) {
    if (std::isalpha(character) != 0) {
      if (std::isalpha(previous) == 0 || (std::isupper(character) != 0 && std::islower(previous) != 0))
        words.emplace_back();
      words.back() += static_cast<char>(std::tolower(character));
    }
    previous = character;
  }
  return words;
}

/// A short number is a count or an index, as in `--key=1` or `--max-tokens 100`, unless it is named as a password.
bool is_secret_value(std::string_view name, std::string_view value) {
  const bool is_count = value.size() <= 4 && value.find_first_not_of("0123456789,") == value.npos;
  return is_sensitive_name(name) && (!is_count || to_lower_case(name).find("pass") != std::string::npos);
}

/// `value` is the secret of `option`. A short option means different things to different programs, so it counts only
/// if the value has the matching syntax, or `context`, the text before it, names a program that is known to use it.
bool is_secret_option(std::string_view option, std::string_view value, std::string_view context) {
  const auto contains = [](std::string_view text, std::string_view part) { return text.find(part) != text.npos; };
  if (is_one_of(option, {"--header", "--body", "--data", "--form"}) || option.starts_with("--data-")) return true;
  if (is_one_of(option, {"-H", "-u", "--user", "--proxy-user"})) return contains(value, ":");
  if (option == "-d") return contains(value, "=") || value.starts_with('{');
  if (option == "--json") return value.starts_with('{') || value.starts_with('[');
  if (is_one_of(option, {"-b", "-C"}))
    return contains(value, "=") && (contains(context, "curl") || contains(context, "ab "));
  if (is_one_of(option, {"-a", "-A"}) && contains(value, ":") && !contains(value, "/"))
    return contains(context, "ab ") || contains(context, "hey") || contains(context, "oha");
  if (option == "-a")
    return contains(context, "redis-") || contains(context, "valkey-") || contains(context, "memtier");
  if (option == "-p") return contains(context, "sshpass") || contains(context, "mongo");
  if (option == "-P") return contains(context, "sqlcmd");
  return option.starts_with('-') && !option.starts_with("--no-") && !value.starts_with("--") &&
         is_secret_value(option, value);
}

/// The length of the option in `-Hname:value`, `-uuser:password` or MySQL's `-ppassword`, or else 0.
std::size_t find_attached_secret(std::string_view word, std::string_view context) {
  if (word.size() <= 2 || word[0] != '-') return 0;
  const bool mysql = context.find("mysql") != context.npos || context.find("mariadb") != context.npos;
  const bool has_colon = word.find(':') != word.npos;
  const bool is_header = word[1] == 'H' && (has_colon || word.size() > 5);  // shorter ones are combined flags
  return is_header || (word[1] == 'u' && has_colon) || (word[1] == 'p' && mysql) ? 2 : 0;
}

/// The text from `start` to the unescaped `delimiter`, or to the end.
std::string_view read_until(std::string_view text, std::size_t start, std::string_view delimiter) {
  auto end = start;
  while (end < text.size() && !text.substr(end).starts_with(delimiter)) end += text[end] == '\\' ? 2 : 1;
  return text.substr(start, end - start);
}

/// The value at `start`: a quoted string without its quotes, or else the text up to one of `terminators`.
std::string_view read_value(std::string_view text, std::size_t start, std::string_view terminators) {
  const auto rest = text.substr(start);
  if (rest.starts_with('[')) return read_until(text, start + 1, "]");
  if (rest.starts_with("\\\"")) return read_until(text, start + 2, "\\\"");
  if (!rest.empty() && is_quote(rest[0])) return read_until(text, start + 1, rest.substr(0, 1));
  std::size_t end = 0;
  while (end < rest.size() && terminators.find(rest[end]) == terminators.npos) {
    const bool opens_quote = is_quote(rest[end]) && rest.find(rest[end], end + 1) != rest.npos;
    end = opens_quote ? rest.find(rest[end], end + 1) + 1 : end + (rest[end] == '\\' ? 2 : 1);
  }
  return rest.substr(0, end);
}

template <class Visit>
void for_each_match(const Regex& regex, std::string_view text, Visit visit) {
  for (auto match = regex.find(text); !match.empty();) {
    const auto end = get_offset(text, match[0]) + match[0].size();
    visit(match, end);
    match = regex.find(text, end);
  }
}

void find_url_secrets(std::string_view text, std::vector<std::string_view>& secrets) {
  // A password may hold an unescaped `/`. A path such as `:8080/users/@me` has no user before its `@`.
  static thread_local const Regex credentials(
      R"((?|://([^/\s:]{0,300}:\S{0,500}[^\s/])@|://([^/\s]{1,500})@|jdbc:oracle:\w+:(\S{1,500})@)"
      R"(|(?<![^\s='"])([\w.]{1,300}:(?!//)[^\s@]{1,500})@(?!sha256:)[\w.-]+[(:/]))");
  static thread_local const Regex xml_element(R"((?i)<[\w.-]{0,100}(?:password|secret|token)>([^<]+))");
  static thread_local const Regex query_value(R"([?&][^\s=&?]{1,300}=([^&\s]*[^&\s'"]))");
  for (const auto* regex : {&credentials, &query_value, &xml_element})
    for_each_match(*regex, text, [&](const Regex::Match& match, std::size_t) { secrets.push_back(match[1]); });
}

void find_assignment_secrets(std::string_view text, TextKind kind, std::vector<std::string_view>& secrets) {
  static thread_local const Regex assignment(R"((?<![\w.\[\]-])([\w.\[\]-]++)(\\?["'])?(?|( *=)|[ \t]*(:)[ \t]*))");
  for_each_match(assignment, text, [&](const Regex::Match& match, std::size_t end) {
    const auto name = match[1];
    const auto start = get_offset(text, name);
    const bool is_quoted_name = !match[2].empty();
    const bool is_header = match[3] == ":" && !is_quoted_name;
    const bool in_url = text.substr(0, start).ends_with("//") || text.substr(end).starts_with("//") ||
                        (start > 0 && (text[start - 1] == '?' || text[start - 1] == '&') && kind != TextKind::command);
    if (in_url || (is_header && kind == TextKind::message)) return;
    if (match[3].size() > 1) end = std::min(text.find_first_not_of(' ', end), text.size());
    auto value = read_value(text, end, is_quoted_name ? " \t\r\n,}" : is_header ? "\r\n" : shell_whitespace);
    if (!is_quoted_name && kind == TextKind::argument && text.find_first_of(shell_whitespace) >= start) {
      value = text.substr(end);
    } else if (!is_quoted_name && start > 0 && is_quote(text[start - 1])) {
      value = read_until(text, end, text.substr(start - 1, 1));
    }
    // In prose, `key: value` is rarely about a cryptographic key.
    if (is_header && to_lower_case(name) == "key") return;
    if (is_secret_value(name, value) || is_secret_option(name, value, {})) secrets.push_back(value);
  });
}

void find_option_secrets(std::string_view text, std::vector<std::string_view>& secrets) {
  constexpr std::size_t context_length = 500;
  static thread_local const Regex option(R"((?<![^\s'"])(-[^\s=]++)(?:[ \t]|\\\n)*)");
  for_each_match(option, text, [&](const Regex::Match& match, std::size_t end) {
    const auto start = get_offset(text, match[1]);
    const auto context = text.substr(start - std::min(start, context_length), std::min(start, context_length));
    if (const auto length = find_attached_secret(match[1], context); length > 0) {
      const bool is_quoted = start > 0 && is_quote(text[start - 1]);
      secrets.push_back(is_quoted ? read_until(text, start + length, text.substr(start - 1, 1))
                                  : read_value(text, start + length, shell_whitespace));
    } else if (match[0].size() > match[1].size()) {
      const auto value = read_value(text, end, shell_whitespace);
      if (is_secret_option(match[1], value, context)) secrets.push_back(value);
    }
  });
}

/// `{n}` and the like are parameters, and a record must show where they are.
bool is_placeholder(std::string_view text) {
  static thread_local const Regex placeholder(R"(^\{\w+\}$)");
  return placeholder.matches(text);
}

}  // namespace

bool is_sensitive_name(std::string_view name) {
  const auto words = split_name(name);
  const auto joined = join(words, "");
  const bool has_fragment =
      std::ranges::any_of(std::array{"passw", "passphrase", "secret", "credential", "cookie", "apikey", "accesskey",
                                     "privatekey", "authorization", "sessionid"},
                          [&](const char* fragment) { return joined.find(fragment) != std::string::npos; });
  const bool has_word = std::ranges::any_of(words, [](const std::string& word) {
    return word.ends_with("token") || word.ends_with("tokens") || word.ends_with("pwd") ||
           is_one_of(word, {"auth", "oauth", "bearer", "jwt", "pat"}) ||
           (word.ends_with("pass") && !is_one_of(word, {"bypass", "compass"}));
  });
  // `key-size` describes a key, and `sort-key` is another kind of key.
  const auto last = words.rbegin() + (words.size() > 1 && words.back() == "value" ? 1 : 0);
  const bool is_data_key =
      words.size() > 1 && is_one_of(words[words.size() - 2], {"sort", "primary", "partition", "cache", "group"});
  const bool names_key = !words.empty() && !is_data_key && (last->ends_with("key") || is_one_of(*last, {"pw", "dsn"}));
  return has_fragment || has_word || names_key;
}

std::vector<std::string_view> find_secrets(std::string_view text, TextKind kind) {
  std::vector<std::string_view> secrets;
  find_url_secrets(text, secrets);
  find_assignment_secrets(text, kind, secrets);
  if (kind != TextKind::message) find_option_secrets(text, secrets);
  std::erase_if(secrets, [](std::string_view secret) { return secret.empty() || is_placeholder(secret); });
  return secrets;
}

std::vector<std::string_view> find_argument_secrets(std::span<const std::string> arguments, std::size_t index) {
  const std::string_view argument = arguments[index];
  const std::string_view previous = index > 0 ? std::string_view(arguments[index - 1]) : std::string_view();
  std::string programs;
  for (const auto& word : arguments.first(std::min<std::size_t>(index, 100))) programs += word.substr(0, 200) + " ";
  if (previous.find_first_of("= ") == previous.npos && is_secret_option(previous, argument, programs))
    return argument.empty() || is_placeholder(argument) ? std::vector<std::string_view>() : std::vector{argument};
  if (is_one_of(previous, {"-c", "-ec", "-lc", "--prepare"})) return find_secrets(argument, TextKind::command);
  if (const auto length = find_attached_secret(argument, programs); length > 0) return {argument.substr(length)};
  return find_secrets(argument, TextKind::argument);
}

}  // namespace pooltune
