AC_PREREQ([2.69])
AC_INIT([Edgewise], [0.1.0], [], [edgewise])
AC_CONFIG_SRCDIR([src/edgewise.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])
AC_C_BIGENDIAN([AC_MSG_ERROR([caches are mapped as they are, which needs a little-endian CPU])])

PKG_CHECK_MODULES([DEPS], [libpng libdeflate libzstd minizip jansson libxxhash libutf8proc cglm])
AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_CHECK_LIB([xxhash], [XXH3_128bits_dispatch], [AC_CHECK_HEADERS([xxh_x86dispatch.h])])

dnl These three are loaded at first use, so the build needs only their headers.
AC_CHECK_HEADERS([GL/gl.h], [], [AC_MSG_ERROR([the OpenGL headers are missing (libgl-dev)])])
AC_CHECK_HEADERS([GL/osmesa.h], [], [AC_MSG_WARN([building without OSMesa (libosmesa6-dev)])])
AC_CHECK_HEADERS([EGL/egl.h], [], [AC_MSG_WARN([building without EGL (libegl-dev)])])
AC_CHECK_HEADERS([assimp/cimport.h], [],
    [AC_MSG_WARN([building without Assimp (libassimp-dev): no glTF, OFF, 3MF, DAE or FBX input])])

PKG_CHECK_MODULES([CHECK], [check], [], [AC_MSG_WARN([make check needs Check (check)])])
AC_CHECK_HEADERS([embree3/rtcore.h], [EMBREE_LIBS=-lembree3],
    [AC_MSG_WARN([without Embree (libembree-dev), the tests that cast rays are skipped])])
AC_SUBST([EMBREE_LIBS])

for flag in -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wundef -Wstrict-prototypes \
    -Wmissing-prototypes -Wno-missing-field-initializers -Wno-format-truncation; do
    saved_CFLAGS=$CFLAGS
    CFLAGS="-Werror $flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([int probe;])], [WARNINGS="$WARNINGS $flag"])
    CFLAGS=$saved_CFLAGS
done
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "x$enable_werror" = xyes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile edgewise.pc])
AC_OUTPUT
