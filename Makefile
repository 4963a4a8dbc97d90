VERSION := 0.1.0
BUILD ?= build

CLANG ?= clang
BPFTOOL ?= $(or $(shell command -v bpftool),/usr/sbin/bpftool)
LLVM_STRIP ?= llvm-strip
PKG_CONFIG ?= pkg-config

PACKAGES := libbpf libmnl smartcols json-c ncursesw libpcap libevent
WARNINGS := -Wall -Wextra -Werror

CFLAGS ?= -O2 -g
WEIR_CPPFLAGS := -D_GNU_SOURCE -DWEIR_VERSION='"$(VERSION)"' -Iuser -Ibpf -isystem $(BUILD)/skeletons \
	$(patsubst -I%,-isystem %,$(filter -I%,$(shell $(PKG_CONFIG) --cflags $(PACKAGES))))
WEIR_CFLAGS := -std=gnu17 $(WARNINGS) -Wshadow -Wformat=2
WEIR_LIBS := -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm -pthread
BPF_CFLAGS := -target bpf -mcpu=v3 -O2 -g $(WARNINGS) -Ibpf -fdebug-prefix-map=$(CURDIR)=. \
	-idirafter /usr/include/$(shell $(CC) -print-multiarch)

COMPILE = $(CC) $(WEIR_CPPFLAGS) $(CPPFLAGS) $(WEIR_CFLAGS) $(CFLAGS) -MD -MP -c $< -o $@
SKELETON = mkdir -p $(@D) && $(BPFTOOL) gen skeleton $< name $(notdir $(@:.skel.h=))_bpf > $@
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $^ $(WEIR_LIBS) -o $@

objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)))
SKELETONS := $(patsubst bpf/%.bpf.c,$(BUILD)/skeletons/%.skel.h,$(wildcard bpf/*.bpf.c))
LIBRARY := $(BUILD)/libweir.a

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/weir

$(BUILD)/weir: $(BUILD)/user/main.o $(LIBRARY)
	$(LINK)

$(LIBRARY): $(call objects,user/*/*.c)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.c | $(SKELETONS)
	@mkdir -p $(@D)
	$(COMPILE)

$(BUILD)/%.bpf.o: %.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -MD -MP -c $< -o $@
	$(LLVM_STRIP) -g $@

$(BUILD)/skeletons/%.skel.h: $(BUILD)/bpf/%.bpf.o
	$(SKELETON)

clean:
	$(RM) -r $(BUILD)

include $(wildcard tests/*/build.mk scripts/*/build.mk)
-include $(shell find $(BUILD) -type f -name '*.d' 2>/dev/null)
