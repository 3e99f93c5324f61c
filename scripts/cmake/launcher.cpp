// The tarball's bin/pooltune. It is linked statically, and executes libexec/pooltune through the bundled loader and
// libraries, so it depends on no system library or shell.
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* executable_path = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  const auto libexec_directory = std::filesystem::canonical(executable_path).parent_path().parent_path() / "libexec";
  std::vector<std::string> arguments{libexec_directory / "loader", "--library-path", libexec_directory,
                                     libexec_directory / "pooltune"};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  std::vector<char*> argument_pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) argument_pointers[i] = arguments[i].data();
  execv(argument_pointers.front(), argument_pointers.data());
  std::perror(argument_pointers.front());
  return 2;
}
