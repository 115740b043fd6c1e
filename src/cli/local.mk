edgewise_SOURCES += \
	src/cli/batch/batch.c \
	src/cli/batch/depfile.c \
	src/cli/batch/depfile.h \
	src/cli/batch/feedback.c \
	src/cli/batch/feedback.h \
	src/cli/batch/gallery.c \
	src/cli/batch/gallery.h \
	src/cli/batch/guard.c \
	src/cli/batch/guard.h \
	src/cli/batch/job.c \
	src/cli/batch/job.h \
	src/cli/batch/joined.c \
	src/cli/batch/joined.h \
	src/cli/batch/names.c \
	src/cli/batch/names.h \
	src/cli/batch/output.c \
	src/cli/batch/output.h \
	src/cli/batch/result.c \
	src/cli/batch/result.h \
	src/cli/batch/stale_outputs.c \
	src/cli/batch/stale_outputs.h \
	src/cli/batch/state.c \
	src/cli/batch/state.h \
	src/cli/batch/tasks.c \
	src/cli/batch/tasks.h \
	src/cli/batch/workers.c \
	src/cli/batch/workers.h \
	src/cli/buffer.c \
	src/cli/buffer.h \
	src/cli/command.h \
	src/cli/commands/bake.c \
	src/cli/commands/commands.c \
	src/cli/commands/commands.h \
	src/cli/commands/dice.c \
	src/cli/commands/draw.c \
	src/cli/commands/export.c \
	src/cli/commands/frames.c \
	src/cli/commands/frames.h \
	src/cli/commands/bricks.c \
	src/cli/commands/bricks.h \
	src/cli/commands/look.c \
	src/cli/commands/look.h \
	src/cli/commands/pictures.c \
	src/cli/commands/pictures.h \
	src/cli/commands/series.c \
	src/cli/commands/series.h \
	src/cli/commands/shown_model.c \
	src/cli/commands/shown_model.h \
	src/cli/commands/help.c \
	src/cli/commands/info.c \
	src/cli/commands/render.c \
	src/cli/commands/verify.c \
	src/cli/main.c \
	src/cli/messages.c \
	src/cli/messages.h \
	src/cli/options/common.c \
	src/cli/options/cpus.c \
	src/cli/options/cpus.h \
	src/cli/options/groups.h \
	src/cli/options/parse.c \
	src/cli/options/parse.h \
	src/cli/options/settings.h \
	src/cli/options/suggest.c \
	src/cli/options/suggest.h \
	src/cli/options/view.c \
	src/cli/paths.c \
	src/cli/paths.h

BUILT_SOURCES += src/cli/batch/gallery.inc
CLEANFILES += src/cli/batch/gallery.inc
EXTRA_DIST += src/cli/batch/gallery.html
$(srcdir)/src/cli/batch/gallery.c: | src/cli/batch/gallery.inc
src/cli/batch/gallery.inc: src/cli/batch/gallery.html
	$(AM_V_GEN)$(MKDIR_P) src/cli/batch && \
		sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $(srcdir)/src/cli/batch/gallery.html >$@

# The program with faults built in, for the tests of batches.
EXTRA_PROGRAMS += tests/faulty-edgewise
tests_faulty_edgewise_SOURCES = tests/support/faults.c
tests_faulty_edgewise_LDADD = $(edgewise_OBJECTS) $(edgewise_LDADD)
EXTRA_tests_faulty_edgewise_DEPENDENCIES = $(edgewise_OBJECTS) libcore.la
tests_faulty_edgewise_LDFLAGS = -Wl,--wrap=ew_inputs_load,--wrap=ew_version,--wrap=open,--wrap=open64
CLEANFILES += tests/faulty-edgewise$(EXEEXT)
tests/faults.log tests/incremental.log: tests/faulty-edgewise$(EXEEXT)

check_PROGRAMS += tests/check-workers
tests_check_workers_LDADD = src/cli/buffer.$(OBJEXT) src/cli/messages.$(OBJEXT) \
	src/cli/batch/result.$(OBJEXT) src/cli/batch/workers.$(OBJEXT) $(TEST_LIBS)

check_PROGRAMS += tests/check-cpus
tests_check_cpus_LDADD = src/cli/options/cpus.$(OBJEXT) src/cli/messages.$(OBJEXT) $(TEST_LIBS)

CLI_TESTS = \
	tests/aovs.sh \
	tests/batches.sh \
	tests/cameras.sh \
	tests/depfile.sh \
	tests/faults.sh \
	tests/gallery.sh \
	tests/incremental.sh \
	tests/pictures.sh \
	tests/usage.sh
TESTS += $(CLI_TESTS)
EXTRA_DIST += $(CLI_TESTS) tests/support/batch.sh tests/aov_check.py tests/picture_check.py

check_PROGRAMS += tests/check-aovs
tests_check_aovs_LDADD = $(TEST_LIBS) $(EMBREE_LIBS)
