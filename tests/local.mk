check_LTLIBRARIES = tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/support.c tests/support/support.h
TEST_LIBS = tests/libsupport.la libcore.la $(CHECK_LIBS)

TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export EDGEWISE='$(abs_builddir)/edgewise' srcdir='$(abs_srcdir)' \
	CK_DEFAULT_TIMEOUT=120; unset LDRAWDIR;
EXTRA_DIST += tests/support/shell.sh tests/cases
