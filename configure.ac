AC_PREREQ([2.69])
AC_INIT([Edgewise], [0.6.0], [], [edgewise])
AC_CONFIG_SRCDIR([include/edgewise.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl Thumbnails are 5% faster than at Autoconf's -O2.
: ${CFLAGS="-g -O3"}
AC_PROG_CC
AC_PROG_CXX
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])
AC_C_BIGENDIAN([AC_MSG_ERROR([caches are mapped as they are, which needs a little-endian CPU])])

PKG_CHECK_MODULES([DEPS],
    [libpng libjpeg libwebp libwebpmux libdeflate libisal libzstd jansson expat libxxhash
     libutf8proc])
AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])

AC_CHECK_HEADERS([zip.h], [], [AC_MSG_ERROR([the headers of libzip are missing (libzip-dev)])])

dnl EW_REPORT(OPTION, NAME, PACKAGE): unless $found, warns; or fails, if the library was asked for.
AC_DEFUN([EW_REPORT], [
    AS_CASE([$found/$with_$1], [no/|no/no], [AC_MSG_WARN([building without $2 ($3)])],
        [no/*], [AC_MSG_ERROR([$2 is missing ($3)])])
])

dnl EW_OPTIONAL(OPTION, HEADER, NAME, PACKAGE[, INCLUDES]): a library that is loaded at first use,
dnl so that the build needs only its header, and any that INCLUDES names.
AC_DEFUN([EW_OPTIONAL], [
    AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do not use $3, even if it is there])])
    found=no
    AS_IF([test "x$with_$1" != xno], [AC_CHECK_HEADERS([$2], [found=yes], [], [$5])])
    EW_REPORT([$1], [$3], [$4])
])
EW_OPTIONAL([osmesa], [GL/osmesa.h], [OSMesa], [libosmesa6-dev], [#include <GL/gl.h>])
EW_OPTIONAL([egl], [EGL/egl.h], [EGL], [libegl-dev and libgl-dev], [#include <GL/gl.h>])
AS_CASE(["$ac_cv_header_GL_osmesa_h $ac_cv_header_EGL_egl_h"], [*yes*], [opengl=yes], [opengl=no])
AS_IF([test $opengl = yes], [AC_DEFINE([HAVE_OPENGL], [1], [Whether there is OSMesa or EGL.])])
AM_CONDITIONAL([OPENGL], [test $opengl = yes])
EW_OPTIONAL([assimp], [assimp/cimport.h], [Assimp], [libassimp-dev])
dnl Its headers do not say which version they are.
AS_IF([test $found = yes], [
    assimp_major=$($PKG_CONFIG --modversion assimp | cut -d . -f 1)
    AS_IF([test -z "$assimp_major"],
        [AC_MSG_ERROR([pkg-config cannot find assimp.pc: set PKG_CONFIG_PATH, or give --without-assimp])])
    AC_DEFINE_UNQUOTED([ASSIMP_MAJOR], [$assimp_major], [The only version of Assimp to load.])
])
EW_OPTIONAL([meshopt], [meshoptimizer.h], [meshoptimizer], [libmeshoptimizer-dev])

dnl The C++ libraries are linked into modules of their own.
AC_LANG_PUSH([C++])
EW_OPTIONAL([draco], [draco/compression/decode.h], [Draco], [libdraco-dev and g++], [ ])
AM_CONDITIONAL([DRACO], [test $found = yes])

dnl Open CASCADE has no pkg-config file, and 7.8 renamed its translators.
AC_ARG_WITH([occt], [AS_HELP_STRING([--with-occt=PREFIX],
    [where Open CASCADE is; --without-occt leaves out STEP and IGES])])
AS_CASE([$with_occt], [no], [occt_prefixes=], [yes|''], [occt_prefixes='/usr/local /usr'],
    [occt_prefixes=$with_occt])
found=no saved_CXXFLAGS=$CXXFLAGS saved_LIBS=$LIBS
AC_MSG_CHECKING([for Open CASCADE 7.6 or later])
for occt in $occt_prefixes; do
    test -d "$occt/include/opencascade" || continue
    OCCT_CFLAGS="-isystem $occt/include/opencascade -DOCC_CONVERT_SIGNALS"
    for translators in '-lTKDESTEP -lTKDEIGES' '-lTKSTEP -lTKSTEPAttr -lTKSTEPBase -lTKIGES'; do
        OCCT_LIBS="$translators -lTKXSBase -lTKMesh -lTKShHealing -lTKTopAlgo -lTKBRep"
        OCCT_LIBS="$OCCT_LIBS -lTKGeomBase -lTKG3d -lTKMath -lTKernel"
        test "$occt" = /usr || OCCT_LIBS="-L$occt/lib -Wl,-rpath,$occt/lib $OCCT_LIBS"
        CXXFLAGS="-std=c++17 $saved_CXXFLAGS $OCCT_CFLAGS" LIBS="$OCCT_LIBS $saved_LIBS"
        AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <Standard_Version.hxx>
            static_assert(OCC_VERSION_HEX >= 0x070600);]])], [found=yes; break 2])
    done
done
CXXFLAGS=$saved_CXXFLAGS LIBS=$saved_LIBS
AC_MSG_RESULT([$found])
EW_REPORT([occt], [Open CASCADE], [libocct-data-exchange-dev and g++])
AS_IF([test $found = yes], [AC_DEFINE([HAVE_OCCT], [1], [Whether its module is built.])],
    [OCCT_CFLAGS= OCCT_LIBS=])
AM_CONDITIONAL([OCCT], [test $found = yes])
AC_SUBST([OCCT_CFLAGS])
AC_SUBST([OCCT_LIBS])
AC_LANG_POP

PKG_CHECK_MODULES([CHECK], [check libzip], [], [AC_MSG_WARN([make check needs Check (check)])])
AC_CHECK_HEADERS([embree3/rtcore.h], [EMBREE_LIBS=-lembree3],
    [AC_MSG_WARN([without Embree (libembree-dev), the tests that cast rays are skipped])])
AC_SUBST([EMBREE_LIBS])

for flag in -Wall -Wextra -Wshadow=local -Wvla -Wformat=2 -Wundef -Wstrict-prototypes \
    -Wmissing-prototypes -Wno-missing-field-initializers -Wno-format-truncation; do
    saved_CFLAGS=$CFLAGS
    CFLAGS="-Werror $flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([int probe;])], [WARNINGS="$WARNINGS $flag"])
    CFLAGS=$saved_CFLAGS
done
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
CXX_WARNINGS="-Wall -Wextra -Wno-missing-field-initializers"
AS_IF([test "x$enable_werror" = xyes],
    [WARNINGS="$WARNINGS -Werror" CXX_WARNINGS="$CXX_WARNINGS -Werror"])
AC_SUBST([WARNINGS])
AC_SUBST([CXX_WARNINGS])

AS_IF([test "$host_cpu" = x86_64],
    [AC_DEFINE([HAVE_X86_KERNELS], [1], [Kernels are compiled for AVX2 and AVX-512 too.])])
AM_CONDITIONAL([X86_KERNELS], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([NATIVE_BUILD], [test "$cross_compiling" != yes])

AC_CONFIG_FILES([Makefile edgewise.pc])
AC_OUTPUT
