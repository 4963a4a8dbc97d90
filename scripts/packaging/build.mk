PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INSTALL ?= install

PACKAGING := scripts/packaging
MANUALS := $(BUILD)/man/weir.8 $(BUILD)/man/weir.conf.5

# SOURCE:DESTINATION, the latter under PREFIX.
DATA_FILES := \
	$(BUILD)/man/weir.8:share/man/man8/weir.8 \
	$(BUILD)/man/weir.conf.5:share/man/man5/weir.conf.5 \
	$(PACKAGING)/weir.bash:share/bash-completion/completions/weir \
	$(PACKAGING)/99-weir.rules:lib/udev/rules.d/99-weir.rules
UNIT := lib/systemd/system/weir@.service

source_of = $(word 1,$(subst :, ,$(1)))
destination_of = "$(DESTDIR)$(PREFIX)/$(word 2,$(subst :, ,$(1)))"
define newline


endef

.PHONY: man install uninstall deb

man: $(MANUALS)

$(BUILD)/man/%: docs/%.scd
	@mkdir -p $(@D)
	scdoc < $< > $@

install: $(BUILD)/weir $(MANUALS)
	$(INSTALL) -D -m 755 $(BUILD)/weir "$(DESTDIR)$(BINDIR)/weir"
	$(foreach file,$(DATA_FILES), \
		$(INSTALL) -D -m 644 $(call source_of,$(file)) $(call destination_of,$(file))$(newline))
	sed 's|@BINDIR@|$(BINDIR)|' $(PACKAGING)/weir@.service.in | \
		$(INSTALL) -D -m 644 /dev/stdin "$(DESTDIR)$(PREFIX)/$(UNIT)"

uninstall:
	$(RM) "$(DESTDIR)$(BINDIR)/weir" "$(DESTDIR)$(PREFIX)/$(UNIT)" \
		$(foreach file,$(DATA_FILES),$(call destination_of,$(file)))

deb: $(BUILD)/weir $(MANUALS)
	$(RM) -r $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/weir PREFIX=/usr BINDIR=/usr/bin
	$(PACKAGING)/make-deb $(BUILD)/deb $(VERSION)
