# Fails if the Arm assembly of opcodes.cpp works on one lane at a time: cmake -DCOMPILER=... -P vectorised.cmake
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH tests)
execute_process(COMMAND ${COMPILER} -std=c++20 -O2 -I${tests}/../include -S -o - ${CMAKE_CURRENT_LIST_DIR}/opcodes.cpp
  OUTPUT_VARIABLE assembly COMMAND_ERROR_IS_FATAL ANY)
foreach(instruction IN ITEMS fsqrt fmla frintn frintm fcvtl fcvtn)
  if(NOT assembly MATCHES "\t${instruction}\tv[0-9]+\\.4[sh]")
    message(SEND_ERROR "No vector ${instruction}")
  endif()
endforeach()
# Moves of single lanes, arithmetic on single values, and calls of the C library.
string(REGEX MATCHALL "\t([su]mov|ins|mul\t[wx]|[su]div|(f[a-z]+|[su]cvtf)\t[wxhsd][0-9]|bl?\t[a-z])[^\n]*" scalar "${assembly}")
if(scalar)
  list(JOIN scalar "\n" scalar)
  message(FATAL_ERROR "Scalar code:\n${scalar}")
endif()
