// Every function of a complex argument.
#pragma once

#include "vkx/math/complex_arithmetic.hpp"
#include "vkx/math/complex_exponential.hpp"
#include "vkx/math/complex_inverse.hpp"
#include "vkx/math/complex_logarithm.hpp"
