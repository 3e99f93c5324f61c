#include <gmock/gmock.h>

#include <random>

#include "base/redaction.hpp"
#include "base/text.hpp"

namespace pooltune {
namespace {

using testing::HasSubstr;
using testing::Not;
using Arguments = std::vector<std::string>;

/// Each has its secret, or every word of it, spelt `s3cr3t`.
const std::vector<Arguments> secret_arguments{
    {"-Dapp.secret.key=s3cr3t"},
    {"DB_PASS=s3cr3t"},
    {"PGPASSWORD=s3cr3t"},
    {"--signingKey=s3cr3t"},
    {"postgres://app:s3cr3t/s3cr3t@db/x"},
    {"postgres://app:123/s3cr3t@db/x"},
    {"https://app:s3cr3t@s3cr3t@host/x"},
    {"https://s3cr3t@host/x"},
    {"app:s3cr3t@tcp(db:3306)/x"},
    {"jdbc:sqlserver://db;user=app;password=s3cr3t;encrypt=true"},
    {"-Ddb.password=s3cr3t s3cr3t"},
    {R"({"password":"s3cr3t"})"},
    {R"({"user": "app", "apiKey" : "s3cr3t \" s3cr3t"})"},
    {"http://host/p?filter[key]=s3cr3t&b=s3cr3t"},
    {"--body=s3cr3t\ns3cr3t s3cr3t"},
    {"--body", "s3cr3t\ns3cr3t"},
    {"--token", "s3cr3t"},
    {"-H", "X-Custom: s3cr3t"},
    {"-HX-Custom: s3cr3t"},
    {"curl", "-u", "app:s3cr3t"},
    {"curl", "-d", "name=s3cr3t"},
    {"mysql", "-ps3cr3t"},
    {"ACCESS_TOKENS=s3cr3t"},
    {"--password", "-s3cr3t"},
    {"jdbc:oracle:thin:scott/s3cr3t@db:1521/x"},
    {"http://app:12/s3cr3t@db/x"},
    {"app:s3cr3t@db:5432/x"},
    {"ENCRYPTIONKEY=s3cr3t"},
    {"-Dapp.key.value=s3cr3t"},
    {"GITHUB_PAT=s3cr3t"},
    {"<password>s3cr3t</password>"},
    {R"({"passwords":["a", "s3cr3t"]})"},
    {"ab", "-A", "app:s3cr3t"},
    {"curl", "-b", "sid=s3cr3t"},
    {"sqlcmd", "-P", "s3cr3t"},
    {"redis-benchmark", "-a", "s3cr3t"},
    {"JAVA_OPTS=-Xmx1g -Ddb.password=s3cr3t -Xss1m"},
};

TEST(Redaction, RemovesEachKindOfSecretFromArgumentsAndFromScripts) {
  for (const auto& arguments : secret_arguments) {
    const auto script = quote_command(arguments);
    EXPECT_THAT(join(redact_arguments(arguments), " "), Not(HasSubstr("s3cr3t"))) << script;
    EXPECT_THAT(redact_command_text(script), Not(HasSubstr("s3cr3t"))) << script;
    EXPECT_THAT(redact_arguments({"sh", "-c", script + " --threads={n}"}).back(),
                testing::AllOf(Not(HasSubstr("s3cr3t")), testing::EndsWith(" --threads={n}")))
        << script;
  }
}

TEST(Redaction, RemovesEverySecretFromRandomCombinations) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    Arguments arguments;
    for (int count = 0; count < 4; ++count) {
      std::ranges::copy(secret_arguments[random() % secret_arguments.size()], std::back_inserter(arguments));
      arguments.emplace_back("-j{n}");
    }
    const auto redacted = redact_arguments(arguments);
    EXPECT_THAT(join(redacted, " "), Not(HasSubstr("s3cr3t")));
    EXPECT_EQ(std::ranges::count(redacted, "-j{n}"), 4);
    EXPECT_THAT(redact_command_text(quote_command(arguments)), Not(HasSubstr("s3cr3t"))) << quote_command(arguments);
  }
}

TEST(Redaction, LeavesOrdinaryArgumentsUnchanged) {
  for (const Arguments& arguments :
       std::vector<Arguments>{{"python3", "-u", "app.py"},
                              {"grep", "-H", "pattern", "file"},
                              {"psql", "--no-password", "db"},
                              {"app", "--key-size=2048", "--max-tokens", "100", "--author=me"},
                              {"app", "--auth-threads={n}", "--bypass=1"},
                              {"curl", "http://127.0.0.1:8080/users/@me?threads={n}"},
                              {"sort", "--key=1", "--sort-key", "name"},
                              {"wrk", "-d", "10s", "-c", "{n}"},
                              {"sh", "-c", "mkdir -p out && make -j{n} CC=gcc"}}) {
    EXPECT_EQ(redact_arguments(arguments), arguments);
  }
}

TEST(Redactor, RemovesAKnownSecretFromAnyContextAndKeepsTheMessage) {
  const Redactor redactor({"pooltune", "tune", "-H", "Authorization: Bearer s3cr3t", "--", "app"});
  EXPECT_EQ(redactor.redact_output("unknown credentials (s3cr3t)"), "unknown credentials (REDACTED)");
  const std::string message = "cannot read secret.json: No such file; --header and --body need --url";
  EXPECT_EQ(redactor.redact_message(message), message);
}

}  // namespace
}  // namespace pooltune
