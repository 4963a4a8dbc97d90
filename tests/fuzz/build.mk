# `make fuzz` is a short pass from a fixed seed. `make fuzz FUZZ_SECONDS=600` gives each target
# that long, from a new seed. An input that fails is left in $(FUZZ_BUILD).
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	-DARENA_LARGEST_BLOCK=0
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ_BUILD)/%.o, \
	$(wildcard user/policy/*.c) user/base/error.c tests/fuzz/harness.c)
FUZZ_LENGTH := $(if $(FUZZ_SECONDS),-max_total_time=$(FUZZ_SECONDS),-max_total_time=3 -seed=1)

fuzz_seeds = tests/fuzz/seeds/$(if $(filter list,$(1)),list,policy)

.PHONY: fuzz $(FUZZ_NAMES:%=fuzz-%)
fuzz: $(FUZZ_NAMES:%=fuzz-%)

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: $(FUZZ_BUILD)/%_fuzz
	$(RM) -r $<.corpus && mkdir $<.corpus
	$< $(FUZZ_LENGTH) -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
		-artifact_prefix=$<- -dict=tests/fuzz/words.dict $<.corpus $(call fuzz_seeds,$*)

$(FUZZ_BUILD)/%_fuzz: $(FUZZ_BUILD)/tests/fuzz/%_fuzz.o $(FUZZ_OBJECTS)
	$(CLANG) $(FUZZ_CFLAGS) $^ -o $@

# An @FILE that the fuzzer makes up must not reach a real file: see harness.c.
$(FUZZ_BUILD)/user/%.o: FUZZ_CPPFLAGS := -Dfopen=pretend_fopen -Drealpath=pretend_realpath

$(FUZZ_BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CLANG) $(WEIR_CPPFLAGS) $(FUZZ_CPPFLAGS) $(WEIR_CFLAGS) $(FUZZ_CFLAGS) -MD -MP -c $< -o $@
