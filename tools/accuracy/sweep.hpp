// Runs each unary op on every float, on the CPU, and compares it with the C library in double.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "tools/accuracy/report.hpp"

namespace accuracy {

/// Takes every `stride`th block of consecutive floats. An empty `only` stands for every op.
void sweep(std::uint32_t stride, const std::string& only, const std::function<void(const finding&)>& found);

}  // namespace accuracy
