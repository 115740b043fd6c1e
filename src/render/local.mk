libcore_la_SOURCES += \
	src/render/aov.c \
	src/render/diagnostics.h \
	src/render/gl/backend.h \
	src/render/layers.c \
	src/render/passes/composite.c \
	src/render/passes/composite.h \
	src/render/passes/layout.c \
	src/render/passes/layout.h \
	src/render/passes/passes.c \
	src/render/passes/passes.h \
	src/render/raster/batch.h \
	src/render/raster/clip.c \
	src/render/raster/clip.h \
	src/render/raster/clusters.c \
	src/render/raster/clusters.h \
	src/render/raster/cpu.h \
	src/render/raster/hi_z.h \
	src/render/raster/instance.h \
	src/render/raster/scan.h \
	src/render/raster_scene.c \
	src/render/raster_scene.h \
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
	src/render/refract/rays.h \
	src/render/refract/redraw.c \
	src/render/refract/refractor.c \
	src/render/refract/shape.c \
	src/render/refract/shape.h \
	src/render/refract/tracer.h \
	src/render/render.c \
	src/render/renderer.c \
	src/render/renderer.h \
	src/render/shade/composite.h \
	src/render/shade/curved_vertices.c \
	src/render/shade/curved_vertices.h \
	src/render/shade/ink.c \
	src/render/shade/ink.h \
	src/render/shade/lighting.h \
	src/render/shade/mipmap.c \
	src/render/shade/mipmap.h \
	src/render/shade/outline.c \
	src/render/shade/outline.h \
	src/render/shade/pixel_group.h \
	src/render/shade/rgbaxn.h \
	src/render/shade/sampler.h \
	src/render/shade/shader.c \
	src/render/shade/shader.h \
	src/render/shade/studio.h \
	src/render/shade/surface.c \
	src/render/shade/surface.h \
	src/render/viewport.c \
	src/render/viewport.h \
	src/render/visibility.c \
	src/render/visibility.h \
	src/render/visible_set.c \
	src/render/visible_set.h

wide_sources += \
	src/render/raster/cluster_bounds.c \
	src/render/raster/faces.c \
	src/render/raster/hi_z.c \
	src/render/raster/lines.c \
	src/render/raster/rasterise.c \
	src/render/refract/radiance.c \
	src/render/shade/attributes.c \
	src/render/shade/composite.c \
	src/render/shade/interpolate.c \
	src/render/shade/lighting.c \
	src/render/shade/sampler.c \
	src/render/shade/samples.c

check_PROGRAMS += tests/check-camera tests/check-render tests/check-render-methods
check_PROGRAMS += tests/check-render-looks
tests_check_camera_LDADD = $(TEST_LIBS)
tests_check_render_LDADD = $(TEST_LIBS)
tests_check_render_looks_LDADD = $(TEST_LIBS)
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

if OPENGL
libcore_la_SOURCES += \
	src/render/gl/backend.c \
	src/render/gl/backend_state.h \
	src/render/gl/batch.c \
	src/render/gl/batch.h \
	src/render/gl/check.h \
	src/render/gl/check_pairs.c \
	src/render/gl/check_rasterisers.c \
	src/render/gl/convert.c \
	src/render/gl/device.c \
	src/render/gl/device.h \
	src/render/gl/draw.c \
	src/render/gl/driver.h \
	src/render/gl/egl.c \
	src/render/gl/gl.c \
	src/render/gl/gl.h \
	src/render/gl/layer.h \
	src/render/gl/osmesa.c \
	src/render/gl/plan.c \
	src/render/gl/plan.h \
	src/render/gl/regions.c \
	src/render/gl/regions.h \
	src/render/gl/shaders.c \
	src/render/gl/stencil_pairs.c \
	src/render/gl/stencil_pairs.h
check_PROGRAMS += tests/check-opengl
else
libcore_la_SOURCES += src/render/gl/absent.c
endif
tests_check_opengl_LDADD = $(TEST_LIBS)

TESTS += tests/opengl.sh
EXTRA_DIST += tests/opengl.sh
