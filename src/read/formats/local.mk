libcore_la_SOURCES += \
	src/mesh/polygon.c \
	src/mesh/polygon.h

check_PROGRAMS += tests/check-polygon
tests_check_polygon_LDADD = $(TEST_LIBS)
