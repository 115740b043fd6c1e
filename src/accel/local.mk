libcore_la_SOURCES += \
	src/accel/instances.c \
	src/accel/instances.h \
	src/accel/obb.c \
	src/accel/obb.h
