#!/usr/bin/env bats
# Builds from a clone of the last commit, removes the clone, and installs what it made in a VM.

load ../net/checks

export BATS_TEST_TIMEOUT=420

setup_file() {
	export ROOT=$BATS_TEST_DIRNAME/../.. MADE=$BATS_FILE_TMPDIR
	local clone=$MADE/clone
	git clone --quiet "file://$(realpath "$ROOT")" "$clone"
	make -C "$clone" --silent --jobs="$(nproc)" deb
	mv "$clone"/build/weir_*.deb "$MADE/weir.deb"
	make -C "$clone" --silent install DESTDIR="$MADE/default"
	make -C "$clone" --silent install DESTDIR="$MADE/opt" PREFIX=/opt/weir
	make -C "$clone" --silent install DESTDIR="$MADE/with space"
	make -C "$clone" --silent uninstall DESTDIR="$MADE/with space"
	rm -rf "$clone"
}

files_in() {
	find "$1" -type f -printf '%P %m\n' | LC_ALL=C sort
}

in_guest() {
	VM_SECONDS=400 "$ROOT/scripts/vm" "$1" "$BATS_TEST_DIRNAME/guest/$2" "${@:3}"
}

@test "make install honours PREFIX and DESTDIR" {
	prints 'opt/weir/bin/weir 755
opt/weir/lib/systemd/system/weir@.service 644
opt/weir/lib/udev/rules.d/99-weir.rules 644
opt/weir/share/bash-completion/completions/weir 644
opt/weir/share/man/man5/weir.conf.5 644
opt/weir/share/man/man8/weir.8 644' files_in "$MADE/opt"
	grep -q '^ExecStart=/opt/weir/bin/weir ' "$MADE/opt/opt/weir/lib/systemd/system/weir@.service"
}

@test "make uninstall leaves no file" {
	prints '' files_in "$MADE/with space"
}

@test "the package depends on the libraries, and on no compiler" {
	local depends
	depends=$(dpkg-deb --field "$MADE/weir.deb" Depends)
	contains "$depends" libbpf1
	prints '' sed -E 's/(^|, )lib[^ ,]+( \([^)]*\))?//g' <<<"$depends"
	[[ ! $depends =~ clang|llvm|-dev ]]
}

@test "installed by make install, weir limits traffic with no checkout and no compiler" {
	in_guest 6.12 limits /usr/local/bin/weir cp -r "$MADE/default/usr/local/bin" /usr/local
}

@test "installed as a package, weir limits traffic with no checkout and no compiler" {
	in_guest 6.1 limits /usr/bin/weir dpkg --no-triggers --install "$MADE/weir.deb"
}

@test "under systemd, the service follows its device, reloads, and survives an upgrade" {
	in_guest 6.1 service "$MADE/weir.deb"
}
