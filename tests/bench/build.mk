BENCH_SKELETONS := $(BUILD)/skeletons/driver.skel.h $(BUILD)/skeletons/textbook.skel.h
BENCH_OBJECTS := $(addprefix $(BUILD)/tests/bench/,packets.o stopwatch.o workloads.o)

.PHONY: bench test-programs
test-programs: $(BUILD)/tests/bench/packets

bench: $(BUILD)/weir test-programs
	BUILD=$(BUILD) tests/bench/run

$(BENCH_OBJECTS) tidy-prerequisites: $(BENCH_SKELETONS)
$(BUILD)/tests/bench/packets: $(BENCH_OBJECTS) $(BUILD)/tests/prog/libsupport.a $(LIBRARY)
	$(LINK)

$(BENCH_SKELETONS): $(BUILD)/skeletons/%.skel.h: $(BUILD)/tests/bench/%.bpf.o
	$(SKELETON)
