libcore_la_SOURCES += \
	src/render/api.h \
	src/render/gl.c \
	src/render/gl.h \
	src/render/gl_driver.h \
	src/render/gl_egl.c \
	src/render/gl_osmesa.c \
	src/scene/camera.c \
	src/scene/camera.h \
	src/write/png.c

edgewise_SOURCES += src/cli/view_options.c src/cli/view_options.h
