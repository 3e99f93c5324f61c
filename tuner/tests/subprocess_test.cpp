#include <gmock/gmock.h>

#include <csignal>

#include "base/errors.hpp"
#include "system/subprocess.hpp"

namespace pooltune {
namespace {

using namespace std::chrono_literals;

/// Waits for the program's first line of output, which is a pid.
pid_t read_printed_pid(system::Subprocess& process) {
  while (process.get_output().find('\n') == std::string::npos) process.wait_for_exit(10ms);
  return std::stoi(process.get_output());
}

TEST(Subprocess, SeveralRunAtOnceAndEachEndsOnlyItsOwnDaemons) {
  const system::CommandLine daemonize{"sh", "-c", "(setsid sleep 600 & echo $!)"};
  system::Subprocess first(daemonize);
  system::Subprocess second(daemonize);
  const pid_t first_daemon = read_printed_pid(first);
  const pid_t second_daemon = read_printed_pid(second);
  ASSERT_TRUE(first.wait_for_exit(5min) && second.wait_for_exit(5min));
  EXPECT_TRUE(first.has_orphans());
  EXPECT_THAT(first.sample_tree(), testing::ElementsAre(testing::Field(&system::Process::pid, first_daemon)));

  first.terminate_tree();
  EXPECT_FALSE(system::find_process(first_daemon));
  EXPECT_TRUE(system::find_process(second_daemon));
  second.terminate_tree();
  EXPECT_FALSE(system::find_process(second_daemon));
}

TEST(Subprocess, KillsAProgramThatIgnoresSigterm) {
  system::Subprocess process({"sh", "-c", "trap '' TERM; sleep 600 & echo $!; wait"});
  const pid_t child = read_printed_pid(process);
  process.terminate_tree();
  EXPECT_FALSE(system::find_process(child));
  EXPECT_THAT(process.get_failure().value_or(""), testing::HasSubstr("signal 9"));
}

TEST(Subprocess, ReportsTheExitStatusAndTheOutput) {
  system::Subprocess process({"sh", "-c", "echo out; echo error >&2; exit 3"});
  ASSERT_TRUE(process.run_to_completion(5min, [] {}));
  EXPECT_EQ(process.get_failure(), "it exited with status 3");
  EXPECT_EQ(process.get_output_tail(), "out\nerror");
  EXPECT_FALSE(process.has_orphans());
}

TEST(Subprocess, AMissingProgramIsAnInputError) {
  EXPECT_THROW(system::Subprocess({"/nonexistent/program"}).wait_for_exit(5min), InputError);
}

}  // namespace
}  // namespace pooltune
