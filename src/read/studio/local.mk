libcore_la_SOURCES += \
	src/read/formats/mtl_map.c \
	src/read/formats/mtl_map.h \
	src/read/formats/mtl_texture.c \
	src/read/ldraw/control_points.c \
	src/read/ldraw/pe_tex.c \
	src/read/ldraw/print.c \
	src/read/ldraw/print_projection.c \
	src/read/ldraw/print_projection.h \
	src/read/ldraw/spare_parts.c \
	src/read/ldraw/spare_parts.h \
	src/read/ldraw/studio_colors.c \
	src/read/ldraw/studio_colors.h \
	src/read/studio/studio.c \
	src/read/studio/studio.h

check_PROGRAMS += tests/check-mtl
tests_check_mtl_LDADD = $(TEST_LIBS)

TESTS += tests/prints.sh tests/studio.sh
EXTRA_DIST += tests/prints.sh tests/studio.sh
