#include "spring/profiles.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace pooltune::spring {
namespace {

class ProfileExpression {
 public:
  ProfileExpression(std::string_view text, const std::vector<std::string>& active_profiles)
      : text_(text), active_profiles_(active_profiles) {}

  bool evaluate_expression() {
    const bool result = evaluate_disjunction(0);
    if (!trim(text_).empty()) throw_syntax_error();
    return result;
  }

 private:
  [[noreturn]] static void throw_syntax_error() { throw InputError("the profile expression is malformed"); }

  bool consume_symbol(char symbol) {
    text_ = trim(text_);
    if (!text_.starts_with(symbol)) return false;
    text_.remove_prefix(1);
    return true;
  }

  bool evaluate_disjunction(int depth) {
    bool result = evaluate_conjunction(depth);
    while (consume_symbol('|') || consume_symbol(',')) result = evaluate_conjunction(depth) || result;
    return result;
  }

  bool evaluate_conjunction(int depth) {
    bool result = evaluate_term(depth);
    while (consume_symbol('&')) result = evaluate_term(depth) && result;
    return result;
  }

  bool evaluate_term(int depth) {
    if (depth > 32) throw_syntax_error();
    if (consume_symbol('!')) return !evaluate_term(depth + 1);
    if (consume_symbol('(')) {
      const bool result = evaluate_disjunction(depth + 1);
      if (!consume_symbol(')')) throw_syntax_error();
      return result;
    }
    const auto name = text_.substr(0, text_.find_first_of("!&|,()"));
    if (name.empty()) throw_syntax_error();
    text_.remove_prefix(name.size());
    return std::ranges::count(active_profiles_, trim(name)) > 0;
  }

  std::string_view text_;
  const std::vector<std::string>& active_profiles_;
};

}  // namespace

bool matches_profiles(std::string_view expression, const std::vector<std::string>& active_profiles) {
  return ProfileExpression(expression, active_profiles).evaluate_expression();
}

}  // namespace pooltune::spring
