libcore_la_SOURCES += \
	src/render/shadow/backdrop.c \
	src/render/shadow/depth_map.c \
	src/render/shadow/depth_map.h \
	src/render/shadow/dimming.c \
	src/render/shadow/dimming.h \
	src/render/shadow/exposure.h \
	src/render/shadow/flecks.c \
	src/render/shadow/flecks.h \
	src/render/shadow/fragments.c \
	src/render/shadow/ground.c \
	src/render/shadow/ground.h \
	src/render/shadow/interpolation.c \
	src/render/shadow/interpolation.h \
	src/render/shadow/lights.c \
	src/render/shadow/lights.h \
	src/render/shadow/pixel_samples.h \
	src/render/shadow/shadows.c \
	src/render/shadow/shadows.h \
	src/render/shadow/stage.c \
	src/render/shadow/stage.h \
	src/render/shadow/surfels.c \
	src/render/shadow/surfels.h

wide_sources += \
	src/render/shadow/exposure.c \
	src/render/shadow/splat.c

check_PROGRAMS += tests/check-shadows
tests_check_shadows_LDADD = $(TEST_LIBS)

TESTS += tests/studio-look.sh
EXTRA_DIST += tests/studio-look.sh
