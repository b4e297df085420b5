// The one rule for code that is not a template, and so need be compiled only once.
//
// `name.hpp` declares such functions. `name.ipp` beside it defines them, each marked VKX_DEFINITION. The
// header's last line is `#include VKX_DEFINITIONS("vkx/folder/name.ipp")`. What that does depends on a macro:
//
//   by default           it includes the definitions, and the file compiles those that it uses
//   VKX_COMPILED         it includes nothing, as another file of the program has them
//   VKX_IMPLEMENTATION   it includes the definitions, and the file compiles them all for the others
#pragma once

#include <cstddef>  // for the standard library's own macros

#include "vkx/core/config.hpp"

// Definitions are inline or weak, so that a program's own copies and the library's are one, static variables
// and all. A file of `vkx::compiled` sets VKX_EMITS_DEFINITIONS, and names its own .ipp files.
#if defined(VKX_IMPLEMENTATION) && !defined(VKX_EMITS_DEFINITIONS)
#define VKX_EMITS_DEFINITIONS
#endif
#ifndef VKX_EMITS_DEFINITIONS
#define VKX_DEFINITION VKX_OUTLINE
#elif defined(__clang__)  // `used` would give only one of a constructor's two symbols
#define VKX_DEFINITION __attribute__((weak))
#elif defined(__GNUC__)
#define VKX_DEFINITION __attribute__((used)) VKX_OUTLINE
#else
#define VKX_DEFINITION
#endif

// A file keeps its own definitions if it is without Vulkan, is instrumented, or lays out containers otherwise
// than is usual, unless VKX_COMPILED_ALIKE says that the library is built in the same way.
#if !defined(VKX_EMITS_DEFINITIONS) && !defined(VKX_COMPILED_ALIKE) &&              \
    (defined(VKX_NO_VULKAN) || defined(VKX_SANITIZED) || defined(_GLIBCXX_DEBUG) || \
     (defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI))
#define VKX_UNLIKE_LIBRARY
#endif

#if !defined(VKX_COMPILED) || defined(VKX_IMPLEMENTATION) || defined(VKX_UNLIKE_LIBRARY)
#define VKX_DEFINITIONS(file) file
#else
#define VKX_DEFINITIONS(file) "vkx/core/no_definitions.hpp"
#endif

// The same for the Vulkan back end, which even such a file leaves to the library.
#if (!defined(VKX_COMPILED) || defined(VKX_IMPLEMENTATION)) && !defined(VKX_NO_VULKAN)
#define VKX_VULKAN_DEFINITIONS(file) file
#else
#define VKX_VULKAN_DEFINITIONS(file) "vkx/core/no_definitions.hpp"
#endif
