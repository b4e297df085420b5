// Each op's gradient in float. This file is optimised; that of the wider types, which is far longer, is not.
#include "tests/support/op_gradients.hpp"

TEST_CASE("every op in float") { test::op_gradients::check_real_ops<float>(); }
