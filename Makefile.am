ACLOCAL_AMFLAGS = -I m4

# Without contraction, the same input gives the same bytes on every CPU.
AM_CPPFLAGS = -include config.h -I$(srcdir)/include -I$(srcdir)/src -I$(srcdir) $(DEPS_CFLAGS) \
	-DEW_MODULE_DIR='"$(moduledir)"'
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -ffp-contract=off -fno-math-errno \
	-ftree-vectorize $(WARNINGS)
AM_CXXFLAGS = -std=c++17 -pthread -fvisibility=hidden -ffp-contract=off $(CXX_WARNINGS)

# Modules put a C++ library behind a C function, and are loaded at first use: see src/base/module.h.
moduledir = $(libdir)/edgewise-$(VERSION)
module_LTLIBRARIES =
MODULE_LDFLAGS = -module -avoid-version -shared -no-undefined
# It holds that folder, which changes with the prefix.
src/base/module.lo: Makefile

# The program and the tests link the library's objects directly: it starts sooner, and tests can
# reach what is not exported.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES = $(wide_sources)
libcore_la_LIBADD = $(DEPS_LIBS)

# Kernels that are compiled for each instruction set: see src/base/isa.h.
wide_sources =
if X86_KERNELS
noinst_LTLIBRARIES += libavx2.la libavx512.la
libcore_la_LIBADD += libavx2.la libavx512.la
libavx2_la_SOURCES = $(wide_sources)
libavx2_la_CFLAGS = $(AM_CFLAGS) -DEW_ISA=avx2 -mavx2 -mbmi -mbmi2
libavx512_la_SOURCES = $(wide_sources)
libavx512_la_CFLAGS = $(AM_CFLAGS) -DEW_ISA=avx512 -mavx512vl -mavx512dq -mavx512bw -mbmi -mbmi2
endif

lib_LTLIBRARIES = libedgewise.la
libedgewise_la_SOURCES =
libedgewise_la_LIBADD = libcore.la
libedgewise_la_LDFLAGS = -version-info 4:0:2 -no-undefined \
	-Wl,--version-script=$(srcdir)/include/edgewise.map
EXTRA_libedgewise_la_DEPENDENCIES = include/edgewise.map
include_HEADERS = include/edgewise.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = edgewise.pc

bin_PROGRAMS = edgewise
edgewise_SOURCES =
edgewise_LDADD = libcore.la

check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS = $(check_PROGRAMS)
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE README.md debian docs include/edgewise.map scripts

include tests/local.mk
include src/base/local.mk
include src/scene/local.mk
include src/mesh/local.mk
include src/cache/local.mk
include src/accel/local.mk
include src/dice/local.mk
include src/read/local.mk
include src/read/gltf/local.mk
include src/read/3mf/local.mk
include src/read/brep/local.mk
include src/read/studio/local.mk
include src/load/local.mk
include src/lines/local.mk
include src/render/local.mk
include src/render/shadow/local.mk
include src/write/local.mk
include src/frames/local.mk
include src/cli/local.mk
include fuzz/local.mk
include samples/local.mk
include man/local.mk
include desktop/local.mk
include samples/programs/local.mk
include recipes/local.mk
include bench/local.mk

# What clang-tidy needs to parse the sources.
print-cppflags:
	@echo $(DEFS) -I$(abs_builddir) $(AM_CPPFLAGS) $(CHECK_CFLAGS) -std=c11
print-cxxflags:
	@echo $(DEFS) -I$(abs_builddir) $(AM_CPPFLAGS) $(OCCT_CFLAGS) -std=c++17
.PHONY: print-cppflags print-cxxflags

# Cancels make's own rule that would copy tests/cases.sh over the folder tests/cases, and the like.
%: %.sh
