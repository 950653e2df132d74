#!/bin/bash
# Builds every kind of package, and uses each from outside the checkout: packages.sh PYTHON
set -euo pipefail
root=$PWD python=$PWD/$1 work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The wheel is built from the sdist, so this tests both.
"$python" -m build --outdir "$work/dist" . >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
cd "$work"
"$python" -m venv clean
clean/bin/pip install --quiet --disable-pip-version-check --no-compile dist/*.whl
sed -n '/^```python/,/^```$/{/```/!p}' "$root/README.md" >example.py
clean/bin/python example.py
clean/bin/accgen explain mine.model | grep 'Method auto'

cmake --install "$root/build" --prefix "$work/prefix" >/dev/null
read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find prefix -name accgen.pc)") pkg-config --cflags --libs accgen)
cc "$root/examples/transfer.c" "${flags[@]}" -o by-pkg-config
LD_LIBRARY_PATH=$(dirname "$(find prefix -name libaccgen.so)") ./by-pkg-config | grep 'is class 2'
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.18)
project(user C)
find_package(accgen REQUIRED)
add_executable(by-cmake "$root/examples/transfer.c")
target_link_libraries(by-cmake accgen::accgen_static)
END
cmake -B user -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build user >/dev/null
user/by-cmake | grep 'is class 2'

# shellcheck disable=SC1091
source prefix/share/bash-completion/completions/accgen
COMP_WORDS=(accgen train --tr) COMP_CWORD=2
_accgen prefix/bin/accgen
[ "${COMPREPLY[*]}" = --trust ]

cpack --config "$root/build/CPackConfig.cmake" -B deb >/dev/null
dpkg-deb --contents deb/accgen_*.deb | grep -o 'usr/share/man/man1/accgen.1'
dpkg-deb --field deb/accgen_*.deb Depends | grep libcsv
