// Another name for devices.hpp, which programs may include.
#pragma once

#include "vkx/runtime/devices.hpp"
