libcore_la_SOURCES += \
	src/read/studio/studio.c \
	src/read/studio/studio.h
