# scripts/lint asks for tidy/FILE.c, so that clang-tidy sees the flags that the compiler does.
tidy/%.bpf.c:
	clang-tidy --quiet $*.bpf.c -- -fno-caret-diagnostics $(BPF_CFLAGS)

.PHONY: tidy-prerequisites
tidy-prerequisites: $(SKELETONS)

tidy/%.c: tidy-prerequisites
	clang-tidy --quiet $*.c -- -fno-caret-diagnostics $(WEIR_CPPFLAGS) $(CPPFLAGS) $(WEIR_CFLAGS)

.PHONY: sanitized
sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized CC=$(CLANG) $(BUILD)/sanitized/weir \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'
