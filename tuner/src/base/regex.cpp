#include "base/regex.hpp"

#include <fmt/format.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

#include "base/errors.hpp"
#include "base/signals.hpp"

namespace pooltune {
namespace {

constexpr std::uint32_t match_limit = 5'000'000;  ///< backtracking points at one start offset: about 0.1 s
constexpr std::uint32_t heap_limit_kibibytes = 64 * 1024;

std::string get_pcre2_error_message(int error_code) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error_code, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

struct CalloutState {
  Clock::time_point deadline;
  unsigned call_count = 0;
};

/// The match limit restarts at each start offset, so only a callout bounds the total time on a long subject.
int check_deadline(pcre2_callout_block*, void* data) {
  auto& state = *static_cast<CalloutState*>(data);
  return ++state.call_count % 16 == 1 && (is_interrupted() || Clock::now() >= state.deadline) ? PCRE2_ERROR_CALLOUT : 0;
}

}  // namespace

struct Regex::Compiled {
  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code{nullptr, pcre2_code_free};
  std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match_data{nullptr, pcre2_match_data_free};
  std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> context{pcre2_match_context_create(nullptr),
                                                                                    pcre2_match_context_free};
};

Regex::Regex(const std::string& pattern) {
  constexpr std::uint32_t ecmascript_compatibility = PCRE2_ALLOW_EMPTY_CLASS | PCRE2_ALT_BSUX;
  auto compiled = std::make_shared<Compiled>();
  int error_code = 0;
  PCRE2_SIZE error_offset = 0;
  compiled->code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                                     PCRE2_AUTO_CALLOUT | ecmascript_compatibility, &error_code, &error_offset,
                                     nullptr));
  if (!compiled->code) {
    throw InputError(
        fmt::format("not a regular expression: {} at offset {}", get_pcre2_error_message(error_code), error_offset));
  }
  compiled->match_data.reset(pcre2_match_data_create_from_pattern(compiled->code.get(), nullptr));
  pcre2_set_match_limit(compiled->context.get(), match_limit);
  pcre2_set_heap_limit(compiled->context.get(), heap_limit_kibibytes);
  compiled_ = std::move(compiled);
}

Regex::Match Regex::find(std::string_view subject, std::size_t offset, Clock::time_point deadline) const {
  if (subject.data() == nullptr) subject = "";
  CalloutState state{deadline};
  pcre2_set_callout(compiled_->context.get(), deadline == Clock::time_point::max() ? nullptr : check_deadline, &state);
  const int result = pcre2_match(compiled_->code.get(), reinterpret_cast<PCRE2_SPTR>(subject.data()), subject.size(),
                                 offset, 0, compiled_->match_data.get(), compiled_->context.get());
  if (result == PCRE2_ERROR_NOMATCH) return {};
  if (result == PCRE2_ERROR_CALLOUT) {
    throw_if_interrupted();
    throw DeadlineExceeded();
  }
  if (result < 0) throw InputError("the pattern backtracks too much: " + get_pcre2_error_message(result));
  const auto* offsets = pcre2_get_ovector_pointer(compiled_->match_data.get());
  Match match(pcre2_get_ovector_count(compiled_->match_data.get()));
  for (std::size_t group = 0; group < static_cast<std::size_t>(result); ++group) {
    if (offsets[2 * group] != PCRE2_UNSET)
      match[group] = subject.substr(offsets[2 * group], offsets[2 * group + 1] - offsets[2 * group]);
  }
  return match;
}

}  // namespace pooltune
