## The manual and the shell completions. Their lists of commands and options are filled in by a
## program that links the real tables, so a cross build goes without them.

dist_man_MANS += man/edgewise-cache.5 man/libedgewise.3

described_pages = \
	man/edgewise.1 \
	man/edgewise-bake.1 \
	man/edgewise-dice.1 \
	man/edgewise-draw.1 \
	man/edgewise-export.1 \
	man/edgewise-info.1 \
	man/edgewise-render.1 \
	man/edgewise-verify.1

EXTRA_DIST += $(described_pages:=.in) completions/edgewise.bash completions/edgewise.zsh
CLEANFILES += $(described_pages) completions/edgewise completions/_edgewise

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions

if NATIVE_BUILD
noinst_PROGRAMS = man/describe
man_MANS = $(described_pages)
bashcompletion_DATA = completions/edgewise
zshcompletion_DATA = completions/_edgewise
TESTS += tests/manual.sh
endif
TESTS += tests/recipes.sh
EXTRA_DIST += tests/manual.sh tests/recipes.sh

man_describe_LDADD = $(filter-out %/main.$(OBJEXT),$(edgewise_OBJECTS)) $(edgewise_LDADD)
man_describe_DEPENDENCIES = $(edgewise_OBJECTS) $(edgewise_DEPENDENCIES)

describe = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	man/describe $(patsubst edgewise-%.1,%,$(filter edgewise-%,$(@F))) <$< >$@.tmp && mv $@.tmp $@

$(described_pages): %: %.in man/describe$(EXEEXT)
	$(describe)
completions/edgewise: completions/edgewise.bash man/describe$(EXEEXT)
	$(describe)
completions/_edgewise: completions/edgewise.zsh man/describe$(EXEEXT)
	$(describe)
