libcore_la_SOURCES += \
	src/cache/cache.h \
	src/cache/check.c \
	src/cache/check.h \
	src/cache/format.h \
	src/cache/index.c \
	src/cache/index.h \
	src/cache/load.c \
	src/cache/pack.c \
	src/cache/record.c \
	src/cache/record.h \
	src/cache/writer.c

tests_libsupport_la_SOURCES += tests/support/caches.c tests/support/caches.h

check_PROGRAMS += tests/check-cache tests/check-cache-damage tests/check-cache-kept
tests_check_cache_LDADD = $(TEST_LIBS)
tests_check_cache_damage_LDADD = $(TEST_LIBS)
tests_check_cache_kept_LDADD = $(TEST_LIBS)

TESTS += tests/cache-format.sh
EXTRA_DIST += tests/cache-format.sh tests/cache_reader.py tests/kept
