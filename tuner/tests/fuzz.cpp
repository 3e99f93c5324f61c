// libFuzzer's entry point, for the parsers that POOLTUNE_PARSER names. scripts/fuzz.sh builds and runs it.
#include <cstddef>
#include <cstdlib>

#include "parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const char* const name = std::getenv("POOLTUNE_PARSER");
  pooltune::test::run_parsers(pooltune::test::parsers.at(name != nullptr ? name : "values"), {data, size});
  return 0;
}
