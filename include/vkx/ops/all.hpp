// Every elementwise op.
#pragma once

#include "vkx/ops/activations.hpp"
#include "vkx/ops/angles.hpp"
#include "vkx/ops/arithmetic.hpp"
#include "vkx/ops/backward.hpp"
#include "vkx/ops/basic.hpp"
#include "vkx/ops/bitwise.hpp"
#include "vkx/ops/cast.hpp"
#include "vkx/ops/closeness.hpp"
#include "vkx/ops/complex.hpp"
#include "vkx/ops/logic.hpp"
#include "vkx/ops/loop.hpp"
#include "vkx/ops/powers.hpp"
#include "vkx/ops/rounding.hpp"
#include "vkx/ops/special.hpp"
