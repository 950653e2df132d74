#!/bin/bash
# Uses every kind of package from outside the checkout, after `make all wheel`: packages.sh PYTHON
set -euo pipefail
root=$PWD python=$PWD/$1 work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The wheel is built from the sdist, so this tests both.
cd "$work"
"$python" -m auditwheel show "$root"/build/dist/*.whl | tr '\n' ' ' | grep -o 'platform tag: "manylinux[a-z0-9_]*"'
"$python" -m venv clean
clean/bin/pip install --quiet --disable-pip-version-check --no-compile "$(echo "$root"/build/dist/*.whl)[plot]" pandas
PATH=$work/clean/bin:$PATH python "$root/tests/docs/pages.py" "$root/docs/tutorial.md"
printf '1 1:1\n2 1:3\n' | clean/bin/accgen-train - | grep -c total_sv
ldd clean/lib/*/site-packages/accgen.scripts/accgen | grep -o 'accgen.libs/libcsv'
ls clean/lib/*/site-packages/accgen-*/licenses/{LICENSE,NOTICE,licenses/libcsv.txt} >/dev/null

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

for command in $(prefix/bin/accgen --help | awk '/^  [a-z]/ { print $1 }'); do
    grep -qi "^.SH ACCGEN $command" prefix/share/man/man1/accgen.1
done
grep -qF '\fB\-\-threshold P\fR' prefix/share/man/man1/accgen.1

cpack --config "$root/build/CPackConfig.cmake" -B deb >/dev/null
dpkg-deb --contents deb/accgen_*.deb | grep -o 'usr/share/man/man1/accgen.1'
dpkg-deb --contents deb/accgen_*.deb | grep -o 'usr/share/doc/accgen/NOTICE'
dpkg-deb --field deb/accgen_*.deb Depends | grep libcsv
