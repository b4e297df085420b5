// The one copy of what the header declares.
#define TEST_EXTERN
#include "tests/support/shared_lu.hpp"
