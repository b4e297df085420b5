// Every function of a complex argument.
#pragma once

#include "vkx/math/complex_arithmetic.hpp"
