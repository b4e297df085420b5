// vkx's definitions, compiled with this program's own flags.
#define VKX_IMPLEMENTATION
#include <vkx/vkx.hpp>
