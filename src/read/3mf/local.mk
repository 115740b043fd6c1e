libcore_la_SOURCES += \
	src/read/3mf/3mf.c
