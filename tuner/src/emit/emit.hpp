#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/enum_names.hpp"
#include "record/record.hpp"

namespace pooltune::emit {

enum class Format { spring, spring_yaml, spring_bean, java, tomcat, jetty, hikari, gunicorn, puma, cpp };

constexpr auto get_enum_names(Format) {
  using enum Format;
  return std::to_array<EnumName<Format>>({{spring, "spring"},
                                          {spring_yaml, "spring-yaml"},
                                          {spring_bean, "spring-bean"},
                                          {java, "java"},
                                          {tomcat, "tomcat"},
                                          {jetty, "jetty"},
                                          {hikari, "hikari"},
                                          {gunicorn, "gunicorn"},
                                          {puma, "puma"},
                                          {cpp, "cpp"}});
}

struct EmitOptions {
  Format format = Format::spring;
  std::string pool;  ///< a property prefix, or the name for a pool's threads
  int replicas = 1;
};

inline constexpr std::string_view hikari_needs_connections_message =
    "--emit hikari: threads are not connections; describe the task with --slots, or tune a count of connections with "
    "--connections";

/// The record's recommendation as settings, under a comment that gives its basis. Throws InputError if it has none
/// that `options.format` can express.
std::string emit_settings(const Record& record, const EmitOptions& options);

}  // namespace pooltune::emit
