# Turns the C++ snippets of a page into one test program. A line that ends in "// prints TEXT" must print TEXT.
# Usage: cmake -DPAGE=page.md -DOUTPUT=page.cpp -P docs.cmake
file(READ ${PAGE} text)
set(body "")
while(text MATCHES "```cpp\n([^`]*)```(.*)")
  string(APPEND body "${CMAKE_MATCH_1}")
  set(text "${CMAKE_MATCH_2}")
endwhile()
string(REGEX REPLACE "std::cout( <<[^\n]*); +// prints ([^\n]*)"
  "{ std::ostringstream out; out\\1; CHECK_EQ(out.str(), \"\\2\\\\n\"); }" body "${body}")
file(WRITE ${OUTPUT} "#include \"tests/support/test.hpp\"\nDEVICE_TEST(\"the snippets\") {\n${body}}\n")
