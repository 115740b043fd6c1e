libcore_la_SOURCES += \
	src/refract/api.h \
	src/refract/beam.c \
	src/refract/block.c \
	src/refract/block.h \
	src/refract/bundle.c \
	src/refract/bundle.h \
	src/refract/cast.c \
	src/refract/cast.h \
	src/refract/environment.c \
	src/refract/environment.h \
	src/refract/hull.c \
	src/refract/hull.h \
	src/refract/optics.c \
	src/refract/optics.h \
	src/refract/paint.c \
	src/refract/rays.c \
	src/refract/rays.h \
	src/refract/redraw.c \
	src/refract/refractor.c \
	src/refract/shape.c \
	src/refract/shape.h \
	src/refract/straighten.c \
	src/refract/straighten.h \
	src/refract/strays.c \
	src/refract/tracer.h \
	src/refract/world.c \
	src/refract/world.h

edgewise_SOURCES += src/cli/refraction.c src/cli/refraction.h

EXTRA_DIST += samples/gems

check_PROGRAMS += tests/check-refract
tests_check_refract_SOURCES = \
	tests/check-refract.c \
	$(FIGURES) \
	tests/support/ray_tracer.c \
	tests/support/ray_tracer.h
tests_check_refract_LDADD = $(TEST_LIBS)

TESTS += tests/refraction.sh
EXTRA_DIST += tests/refraction.sh
