libcore_la_SOURCES += \
	src/write/animation.c \
	src/write/aov_files.c \
	src/write/buffered_writer.c \
	src/write/buffered_writer.h \
	src/write/camera_json.c \
	src/write/camera_json.h \
	src/write/color_census.h \
	src/write/coordinates.h \
	src/write/crop.c \
	src/write/decimal.c \
	src/write/decimal.h \
	src/write/drawing_json.c \
	src/write/export.c \
	src/write/exporter.c \
	src/write/exporter.h \
	src/write/glb.c \
	src/write/glb.h \
	src/write/glb_file.c \
	src/write/glb_geometry.c \
	src/write/glb_material.c \
	src/write/glb_sides.c \
	src/write/jpeg.c \
	src/write/lines_json.c \
	src/write/material.c \
	src/write/material.h \
	src/write/obj_mtl.c \
	src/write/picture.c \
	src/write/picture.h \
	src/write/ply_stl.c \
	src/write/png.c \
	src/write/png.h \
	src/write/png_compact.c \
	src/write/quantize.c \
	src/write/quantize.h \
	src/write/svg.c \
	src/write/webp.c \
	src/write/webp.h

check_PROGRAMS += tests/check-decimal tests/check-export tests/check-pictures tests/check-png
tests_check_pictures_LDADD = $(TEST_LIBS)
tests_check_png_LDADD = $(TEST_LIBS)
tests_check_decimal_LDADD = $(TEST_LIBS)
tests_check_export_LDADD = $(TEST_LIBS)

TESTS += tests/export.sh tests/interop.sh
EXTRA_DIST += tests/export.sh tests/interop.sh tests/interop
