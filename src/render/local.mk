libcore_la_SOURCES += \
	src/render/gl/check_pairs.c \
	src/render/gl/depth_peeling.c \
	src/render/gl/driver.h \
	src/render/gl/egl.c \
	src/render/gl/gl.c \
	src/render/gl/gl.h \
	src/render/gl/osmesa.c \
	src/render/gl/painter.c \
	src/render/gl/painter.h \
	src/render/gl/pass_layout.c \
	src/render/gl/passes.c \
	src/render/gl/passes.h \
	src/render/gl/shaders.c \
	src/render/gl/stencil_pairs.c \
	src/render/gl/stencil_pairs.h \
	src/render/raster/clip.c \
	src/render/raster/clusters.c \
	src/render/raster/clusters.h \
	src/render/raster/depth_buffer.c \
	src/render/raster/depth_buffer.h \
	src/render/raster/draw_list.h \
	src/render/raster/faces.c \
	src/render/raster/instance.h \
	src/render/raster/lines.c \
	src/render/raster/rasterise.c \
	src/render/raster/rasterise.h \
	src/render/raster/viewport.c \
	src/render/raster/viewport.h \
	src/render/raster/visible_set.c \
	src/render/raster/visible_set.h \
	src/render/renderer.c \
	src/render/renderer.h \
	src/render/shade/resolve.c \
	src/render/shade/resolve.h \
	src/render/shade/shading.c \
	src/render/shade/shading.h \
	src/render/stage.c \
	src/render/stage.h

check_PROGRAMS += tests/check-camera tests/check-render tests/check-render-methods
tests_check_camera_LDADD = $(TEST_LIBS)
tests_check_render_LDADD = $(TEST_LIBS)
tests_check_render_methods_LDADD = $(TEST_LIBS)

render_scripts = tests/render.sh tests/render-real-data.sh
TESTS += $(render_scripts)
EXTRA_DIST += $(render_scripts)
