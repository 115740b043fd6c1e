libcore_la_SOURCES += \
	src/render/api.h \
	src/render/check_pairs.c \
	src/render/clip.c \
	src/render/clusters.c \
	src/render/clusters.h \
	src/render/gather.c \
	src/render/gather.h \
	src/render/gather_faces.c \
	src/render/gather_lines.c \
	src/render/gathering.h \
	src/render/gl.c \
	src/render/gl.h \
	src/render/gl_driver.h \
	src/render/gl_egl.c \
	src/render/gl_osmesa.c \
	src/render/glass.c \
	src/render/lanes.h \
	src/render/lens.c \
	src/render/lens.h \
	src/render/occlusion.c \
	src/render/occlusion.h \
	src/render/painter.c \
	src/render/painter.h \
	src/render/pass_layout.c \
	src/render/passes.c \
	src/render/passes.h \
	src/render/renderer.c \
	src/render/renderer.h \
	src/render/resolve.c \
	src/render/resolve.h \
	src/render/shaders.c \
	src/render/shading.c \
	src/render/shading.h \
	src/render/sheet.h \
	src/render/stage.c \
	src/render/stage.h \
	src/render/stencil_pairs.c \
	src/render/stencil_pairs.h \
	src/render/survey.c \
	src/render/survey.h \
	src/scene/camera.c \
	src/scene/camera.h \
	src/write/png.c

edgewise_SOURCES += \
	src/cli/backend_options.c \
	src/cli/backend_options.h \
	src/cli/render.c \
	src/cli/view_options.c \
	src/cli/view_options.h

check_PROGRAMS += tests/check-camera tests/check-render tests/check-render-methods
tests_check_camera_LDADD = $(TEST_LIBS)
tests_check_render_LDADD = $(TEST_LIBS)
tests_check_render_methods_LDADD = $(TEST_LIBS)

render_scripts = tests/render.sh tests/render-real-data.sh
TESTS += $(render_scripts)
EXTRA_DIST += $(render_scripts)
