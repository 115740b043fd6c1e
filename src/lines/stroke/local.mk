libcore_la_SOURCES += \
	src/lines/stroke/chain.c \
	src/lines/stroke/dashes.c \
	src/lines/stroke/paint.c \
	src/lines/stroke/stroker.c \
	src/lines/stroke/stroker.h \
	src/lines/stroke/tessellate.h

check_PROGRAMS += tests/check-stroker
tests_check_stroker_LDADD = $(TEST_LIBS)
