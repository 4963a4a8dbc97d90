.PHONY: test-programs
test-programs: $(BUILD)/tests/net/traffic

$(BUILD)/tests/net/traffic: $(call objects,tests/net/tool/*.c)
	$(LINK) -pthread
