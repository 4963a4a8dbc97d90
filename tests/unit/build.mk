UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(filter-out %_test.o,$(call objects,tests/unit/*.c))

.PHONY: test-programs
test-programs: $(UNIT_TESTS)

$(UNIT_TESTS): WEIR_LIBS += $(shell $(PKG_CONFIG) --libs cmocka)
$(UNIT_TESTS): %: %.o $(UNIT_SUPPORT) $(LIBRARY)
	$(LINK)
