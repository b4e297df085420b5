// Every elementwise op.
#pragma once

#include "vkx/ops/arithmetic.hpp"
#include "vkx/ops/basic.hpp"
#include "vkx/ops/cast.hpp"
#include "vkx/ops/logic.hpp"
