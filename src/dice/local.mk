libcore_la_SOURCES += \
	src/dice/api.h \
	src/dice/double3.h \
	src/dice/warp.h \
	src/dice/warp_affine.c \
	src/dice/warp_lens.c \
	src/dice/warp_shapes.c \
	src/dice/warp_spec.c \
	src/read/json_mesh.h

edgewise_SOURCES += \
	src/cli/warp_options.h
