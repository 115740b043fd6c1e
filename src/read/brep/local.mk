libcore_la_SOURCES += \
	src/read/brep/brep.c \
	src/read/brep/brep.h
