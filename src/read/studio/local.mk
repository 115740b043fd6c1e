libcore_la_SOURCES += \
	src/read/studio/studio.c \
	src/read/studio/studio.h

TESTS += tests/prints.sh tests/studio.sh
EXTRA_DIST += tests/prints.sh tests/studio.sh
