.PHONY: test-programs
test-programs: $(BUILD)/tests/captures/compose

$(BUILD)/tests/captures/compose: $(call objects,tests/captures/*.c tests/prog/packet.c) $(LIBRARY)
	$(LINK)
