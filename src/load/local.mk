libcore_la_SOURCES += \
	src/load/formats.c \
	src/load/formats.h \
	src/load/inputs.c \
	src/load/loader.c \
	src/load/loader.h \
	src/load/model.c
