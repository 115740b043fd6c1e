libcore_la_SOURCES += \
	src/render/diagnostics.h \
	src/render/refract/beam.c \
	src/render/refract/beam_matrix.c \
	src/render/refract/block.c \
	src/render/refract/cast.c \
	src/render/refract/cast.h \
	src/render/refract/environment.c \
	src/render/refract/environment.h \
	src/render/refract/glass_scene.c \
	src/render/refract/glass_scene.h \
	src/render/refract/hull.c \
	src/render/refract/hull.h \
	src/render/refract/optics.c \
	src/render/refract/optics.h \
	src/render/refract/paint.c \
	src/render/refract/ray_pool.c \
	src/render/refract/rays.c \
	src/render/refract/rays.h \
	src/render/refract/redraw.c \
	src/render/refract/refractor.c \
	src/render/refract/shape.c \
	src/render/refract/shape.h \
	src/render/refract/tracer.h \
	src/render/render.c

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
