// The operands on which ops are judged. They are the same on every run and every machine.
#pragma once

#include <cstddef>
#include <vector>

#include "tools/accuracy/claim.hpp"

namespace accuracy {

/// Values of one format, held as doubles. For a unary op, `y` is all zeros.
struct sample {
  std::vector<double> x;
  std::vector<double> y;
};

/// Special values, hard cases and `count` random operands; for a unary op on 16 bits, every value.
sample sample_for(const claim& op, int arity, const number_format& format, std::size_t count);

/// For each exponent, the value that comes closest to a multiple of pi / 2.
std::vector<double> hardest_angles(const number_format& format);

}  // namespace accuracy
