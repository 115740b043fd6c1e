edgewise_SOURCES += \
	src/cli/command.h \
	src/cli/main.c \
	src/cli/messages.c \
	src/cli/messages.h \
	src/cli/options.h
