## Programs that use the installed library, and the tests of the library as a whole.

EXTRA_DIST += samples/programs/conditional-lines.c samples/programs/contour.c tests/library.sh
TESTS += tests/library.sh
AM_TESTS_ENVIRONMENT += export MAKE='$(MAKE)' CC='$(CC)' CFLAGS='$(CFLAGS) $(LDFLAGS)';

check_PROGRAMS += tests/check-threads
tests_check_threads_LDADD = $(TEST_LIBS)
