PROG_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/prog/*_test.c))
PROG_SUPPORT := $(BUILD)/tests/prog/libsupport.a

.PHONY: test-programs
test-programs: $(PROG_TESTS)

$(PROG_TESTS): WEIR_LIBS += $(shell $(PKG_CONFIG) --libs cmocka)
$(PROG_TESTS): %: %.o $(PROG_SUPPORT) $(LIBRARY)
	$(LINK)

$(PROG_SUPPORT): $(filter-out %_test.o %.bpf.o,$(call objects,tests/prog/*.c))
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/tests/prog/flood.o tidy-prerequisites: $(BUILD)/skeletons/flood.skel.h
$(BUILD)/skeletons/flood.skel.h: $(BUILD)/tests/prog/flood.bpf.o
	$(SKELETON)
