# Builds for 64-bit Windows with mingw-w64, on the Universal C Runtime that Windows 10 has. Tests run under wine.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# Debian's compiler takes the older runtime unless its specs say otherwise.
execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpspecs OUTPUT_VARIABLE specs)
string(REPLACE -lmsvcrt -lucrt specs "${specs}")
file(WRITE ${CMAKE_BINARY_DIR}/ucrt.specs "${specs}")

# GCC aligns that stack to 16 bytes only, but spills wider registers as if it had done more.
set(CMAKE_C_FLAGS_INIT "-specs=${CMAKE_BINARY_DIR}/ucrt.specs -D_UCRT -D__MSVCRT_VERSION__=0xE00 -Wa,-muse-unaligned-vector-move")
# Debian's library of threads knows setjmp by the older runtime's name.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -Wl,-u,__intrinsic_setjmp,--defsym,_setjmp=__intrinsic_setjmp")
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})

set(CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
