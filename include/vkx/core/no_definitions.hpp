// What a header includes in place of its definitions, where another file compiles those.
#pragma once
