libcore_la_SOURCES += \
	src/load/inputs.c \
	src/load/loader.c \
	src/load/loader.h \
	src/load/model.c
