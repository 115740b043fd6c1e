libcore_la_SOURCES += \
	src/read/gltf/gltf.c
