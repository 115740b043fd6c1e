libcore_la_SOURCES += \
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

TESTS += tests/prints.sh tests/studio.sh
EXTRA_DIST += tests/prints.sh tests/studio.sh
