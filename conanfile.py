"""The Conan recipe. The package holds vkx's own CMake files, which look for the libraries that it needs."""
import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout


class Vkx(ConanFile):  # type: ignore[misc]
    name = "vkx"
    description = "Fused tensor expressions on Vulkan and the CPU"
    package_type = "static-library"
    settings = "os", "arch", "compiler", "build_type"
    exports_sources = "CMakeLists.txt", "cmake/*", "include/*", "tools/info/*"
    test_package_folder = "tests/conan"

    def set_version(self) -> None:
        header = (Path(self.recipe_folder) / "include/vkx/version.hpp").read_text()
        self.version = ".".join(re.findall(r"^#define VKX_VERSION_\w+ (\d+)", header, re.MULTILINE))

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["BUILD_TESTING"] = False
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["lib/cmake/vkx"]
