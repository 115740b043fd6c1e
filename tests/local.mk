check_LTLIBRARIES = tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/support.c tests/support/support.h \
	tests/support/exports.c tests/support/exports.h \
	tests/support/pictures.c tests/support/pictures.h \
	tests/support/zips.c tests/support/zips.h
TEST_LIBS = tests/libsupport.la libcore.la $(CHECK_LIBS)
FIGURES = tests/support/figures.c tests/support/figures.h

TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export EDGEWISE='$(abs_builddir)/edgewise' srcdir='$(abs_srcdir)' \
	EDGEWISE_MODULES='$(abs_builddir)/.libs' CK_DEFAULT_TIMEOUT=120; unset LDRAWDIR;
AM_TESTS_ENVIRONMENT += \
	export LSAN_OPTIONS='print_suppressions=0:suppressions="$(abs_srcdir)/tests/support/leaks"';
AM_TESTS_ENVIRONMENT += export TSAN_OPTIONS='suppressions="$(abs_srcdir)/tests/support/races"';
EXTRA_DIST += tests/support/leaks tests/support/races tests/support/shell.sh tests/cases tests/faults

check_PROGRAMS += tests/check-mesh tests/check-ldraw tests/check-timeline
tests_check_timeline_LDADD = $(TEST_LIBS)
tests_check_mesh_LDADD = $(TEST_LIBS)
tests_check_ldraw_LDADD = $(TEST_LIBS)

core_scripts = tests/cases.sh tests/inputs.sh tests/real-data.sh tests/references.sh \
	tests/limits.sh tests/readme.sh tests/together.sh tests/steps.sh tests/losses.sh \
	tests/coordinates.sh tests/ordinary.sh tests/layers.sh
TESTS += $(core_scripts)
EXTRA_DIST += $(core_scripts) tests/expected.py tests/oversized.py
