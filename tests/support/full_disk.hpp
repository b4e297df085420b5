// Makes a save fail halfway.
#pragma once

#ifndef _WIN32
#include <sys/resource.h>

#include <csignal>

#include "tests/support/test.hpp"

namespace test {

/// The message of the `io_error` that `save` throws if no file may grow past 1,000 bytes.
inline std::string message_on_full_disk(const std::function<void()>& save) {
  rlimit usual{};
  REQUIRE_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tight{1000, usual.rlim_max};
  REQUIRE((std::signal(SIGXFSZ, SIG_IGN) != SIG_ERR));
  REQUIRE_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  std::string message = message_of<vkx::io_error>(save);
  REQUIRE_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);
  return message;
}

}  // namespace test
#endif
