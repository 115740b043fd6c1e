libcore_la_SOURCES += \
	src/write/decimal.c \
	src/write/decimal.h

check_PROGRAMS += tests/check-decimal
tests_check_decimal_LDADD = $(TEST_LIBS)
