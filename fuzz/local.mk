## fuzz/run builds the fuzzer; the tests sweep its seeds. Both need GNU ld's --wrap, or its like.

fuzz_sources = fuzz/targets.c fuzz/targets.h
fuzz_wraps = -Wl,--wrap=ew_record_digest,--wrap=ew_trailer_checksum,--wrap=ew_dice_mesh

EXTRA_PROGRAMS += fuzz/fuzzer
fuzz_fuzzer_SOURCES = fuzz/fuzzer.c $(fuzz_sources) tests/support/zips.c
fuzz_fuzzer_CFLAGS = $(AM_CFLAGS)
fuzz_fuzzer_LDADD = libcore.la $(CHECK_LIBS)
fuzz_fuzzer_LDFLAGS = -XCClinker -fsanitize=fuzzer $(fuzz_wraps)

check_PROGRAMS += tests/check-sweeps
tests_check_sweeps_SOURCES = tests/check-sweeps.c $(fuzz_sources)
tests_check_sweeps_LDADD = $(TEST_LIBS)
tests_check_sweeps_LDFLAGS = $(fuzz_wraps) \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=ew_list_grow \
	-Wl,--wrap=ew_arena_alloc,--wrap=ew_arena_zeroed,--wrap=ew_arena_copy,--wrap=ew_arena_string

EXTRA_DIST += fuzz/README.md fuzz/beside fuzz/run fuzz/seeds fuzz/words.dict
