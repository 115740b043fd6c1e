libcore_la_SOURCES += \
	src/accel/obb.c \
	src/accel/obb.h
