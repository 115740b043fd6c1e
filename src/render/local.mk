libcore_la_SOURCES += \
	src/render/diagnostics.h \
	src/render/gl/check_pairs.c \
	src/render/gl/depth_peeling.c \
	src/render/gl/driver.h \
	src/render/gl/egl.c \
	src/render/gl/gl.c \
	src/render/gl/gl.h \
	src/render/gl/osmesa.c \
	src/render/gl/pass_layout.c \
	src/render/gl/passes.c \
	src/render/gl/passes.h \
	src/render/gl/pipeline.c \
	src/render/gl/pipeline.h \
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
	src/render/raster_scene.c \
	src/render/raster_scene.h \
	src/render/refract/beam.c \
	src/render/refract/beam_matrix.c \
	src/render/refract/block.c \
	src/render/refract/cast.c \
	src/render/refract/cast.h \
	src/render/refract/environment.c \
	src/render/refract/glass_scene.c \
	src/render/refract/glass_scene.h \
	src/render/refract/hull.c \
	src/render/refract/hull.h \
	src/render/refract/optics.c \
	src/render/refract/optics.h \
	src/render/refract/paint.c \
	src/render/refract/ray_pool.c \
	src/render/refract/rays.h \
	src/render/refract/redraw.c \
	src/render/refract/refractor.c \
	src/render/refract/shape.c \
	src/render/refract/shape.h \
	src/render/refract/tracer.h \
	src/render/render.c \
	src/render/renderer.c \
	src/render/renderer.h \
	src/render/shade/resolve.c \
	src/render/shade/resolve.h \
	src/render/shade/shading.c \
	src/render/shade/shading.h

check_PROGRAMS += tests/check-camera tests/check-render tests/check-render-methods
tests_check_camera_LDADD = $(TEST_LIBS)
tests_check_render_LDADD = $(TEST_LIBS)
tests_check_render_methods_LDADD = $(TEST_LIBS)

render_scripts = tests/render.sh tests/render-real-data.sh
TESTS += $(render_scripts)
EXTRA_DIST += $(render_scripts)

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
