libcore_la_SOURCES += \
	src/accel/accel.c \
	src/accel/accel.h \
	src/accel/blas.c \
	src/accel/blas.h \
	src/accel/instances.c \
	src/accel/instances.h \
	src/accel/ray.c \
	src/accel/ray.h

check_PROGRAMS += tests/check-accel
tests_check_accel_SOURCES = tests/check-accel.c $(FIGURES)
tests_check_accel_LDADD = $(TEST_LIBS)
