#!/usr/bin/env bash
# The compilers and flags under which the CPU's math is checked. Scripts read this file with `source`.
declare -A flags_of=(
  [O0]='-O0'
  [baseline]='-O3 -march=x86-64'
  [avx2]='-O3 -march=x86-64-v3'
  [avx512]='-O3 -march=x86-64-v4'
  [portable64]='-O1 -march=x86-64-v3 -DVKX_NO_INTRINSICS -DVKX_PORTABLE_BYTES=64 -Wno-psabi'
  [no-simd]='-O3 -DVKX_NO_SIMD'
  [fast-math]='-O3 -march=x86-64-v3 -ffast-math'
)
declare -A compiler_of=([gcc]=g++ [clang]=clang++-16)
declare -A feature_of=([avx2]=avx2 [portable64]=avx2 [fast-math]=avx2 [avx512]=avx512vl)
common=(-std=c++20 -DVKX_NO_VULKAN -Wall -Wextra -Werror -I"${root:?}" -I"$root/include")
mapfile -t all_builds < <(for variant in "${!flags_of[@]}"; do printf '%s\n' {gcc,clang}-"$variant"; done | sort)

require_builds() {
  for build in "$@"; do
    [[ " ${all_builds[*]} " == *" $build "* ]] || { echo "No build named $build. Choose from: ${all_builds[*]}" >&2; exit 2; }
  done
  "$root/tools/setup" clang-16
}

# compile_as BUILD ARGUMENT ...
compile_as() {
  local flags
  read -ra flags <<<"${flags_of[${1#*-}]}"
  "${compiler_of[${1%%-*}]}" "${common[@]}" "${flags[@]}" "${@:2}"
}

can_run() {
  local feature=${feature_of[${1#*-}]:-}
  [ -z "$feature" ] || grep -qw "$feature" /proc/cpuinfo || { echo "$1: compiled, but not run: this processor lacks $feature"; false; }
}
