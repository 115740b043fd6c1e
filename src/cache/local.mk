libcore_la_SOURCES += \
	src/cache/cache.h \
	src/cache/check.c \
	src/cache/check.h \
	src/cache/format.c \
	src/cache/format.h \
	src/cache/index.c \
	src/cache/index.h \
	src/cache/load.c \
	src/cache/pack.c \
	src/cache/pack.h \
	src/cache/record.c \
	src/cache/record.h \
	src/cache/writer.c
