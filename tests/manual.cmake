# Turns the manual's C++ into one test program, with a test for each page.
# Usage: cmake -DPAGES=a.md;b.md -DOUTPUT=manual.cpp -P manual.cmake
#   - A page's ```cpp blocks run in order. A line that ends in "// prints TEXT" must print TEXT.
#   - So does each entry in the first column of a table that is headed "vkx".
#   - A block that starts with "// From FILE" is an excerpt of a program that the tests run, and must match it.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
set(program [[
#include <iostream>
#include <vkx/dlpack.hpp>
#include <vkx/eigen.hpp>
#include <vkx/npz.hpp>
#include <vkx/safetensors.hpp>

#include "tests/support/scratch_file.hpp"
#include "tests/support/test.hpp"

// Runs an entry of a table, which may be lazy, or give nothing.
template <class Entry>
void run(const Entry& entry) {
  if constexpr (vkx::expression<decltype(entry())>) {
    vkx::eval(entry());
  } else {
    entry();
  }
}
]])

foreach(page IN LISTS PAGES)
  file(READ ${page} text)
  set(rest "${text}")
  set(body "")
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    set(block "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    if(block MATCHES "^// From ([^\n]*)\n(.*)")
      set(origin ${CMAKE_MATCH_1})
      string(REGEX REPLACE "[ \n]+" "" excerpt "${CMAKE_MATCH_2}")
      file(READ ${root}/${origin} source)
      string(REGEX REPLACE "[ \n]+" "" source "${source}")
      string(FIND "${source}" "${excerpt}" found)
      if(found EQUAL -1)
        message(FATAL_ERROR "${page} quotes what ${origin} does not say:\n${block}")
      endif()
    else()
      string(APPEND body "${block}")
    endif()
  endwhile()

  set(rest "${text}")
  while(rest MATCHES "\n\\| vkx \\|[^\n]*\n[^\n]*((\n\\|[^\n]*)*)(.*)")
    set(rest "${CMAKE_MATCH_3}")
    string(REGEX REPLACE "\n\\| `([^`]*)`[^\n]*" "run([&] { return \\1; });\n" entries "${CMAKE_MATCH_1}")
    string(APPEND body "${entries}")
  endwhile()

  if(body)
    string(REGEX REPLACE "std::cout( <<[^\n]*); +// prints ([^\n]*)"
      "{ std::ostringstream out; out\\1; CHECK_EQ(out.str(), \"\\2\\\\n\"); }" body "${body}")
    cmake_path(GET page STEM name)
    string(APPEND program "\nDEVICE_TEST(\"${name}\") {\n"
      "const test::scratch_file place;\nstd::filesystem::current_path(place.folder);\n${body}}\n")
  endif()
endforeach()
file(WRITE ${OUTPUT} "${program}")
