libcore_la_SOURCES += \
	src/base/arena.c \
	src/base/arena.h \
	src/base/bvh.c \
	src/base/bvh.h \
	src/base/digest.c \
	src/base/digest.h \
	src/base/double3.h \
	src/base/f32x4.h \
	src/base/f32x8.c \
	src/base/f32x8.h \
	src/base/f32xn.h \
	src/base/file.c \
	src/base/file.h \
	src/base/image.c \
	src/base/image.h \
	src/base/image_bmp.c \
	src/base/image_decoder.h \
	src/base/image_jpeg.c \
	src/base/image_limits.c \
	src/base/image_png.c \
	src/base/image_tga.c \
	src/base/image_webp.c \
	src/base/isa.c \
	src/base/isa.h \
	src/base/luma.h \
	src/base/map.c \
	src/base/map.h \
	src/base/module.c \
	src/base/module.h \
	src/base/number.c \
	src/base/number.h \
	src/base/options.c \
	src/base/parallel.c \
	src/base/parallel.h \
	src/base/pixels.h \
	src/base/png_encoder.c \
	src/base/png_encoder.h \
	src/base/sort.c \
	src/base/sort.h \
	src/base/srgb.c \
	src/base/srgb.h \
	src/base/status.c \
	src/base/status.h \
	src/base/store.c \
	src/base/store.h \
	src/base/text.c \
	src/base/text.h \
	src/base/token.h \
	src/base/vec.c \
	src/base/vec.h \
	src/base/vec3a.h \
	src/base/zip.c \
	src/base/zip.h

wide_sources += src/base/xxh3.c src/base/xxh3.h

check_PROGRAMS += tests/check-base tests/check-images
tests_check_images_LDADD = $(TEST_LIBS)
tests_check_base_LDADD = $(TEST_LIBS)
