libcore_la_SOURCES += \
	src/load/formats.c \
	src/load/formats.h \
	src/load/inputs.c \
	src/load/loader.c \
	src/load/loader.h \
	src/load/model.c
wide_sources += src/base/xxh3.c src/base/xxh3.h
