# Sums up the TAP that scripts/test gathered, in which "# on KERNEL" heads each kernel's part.
# With every_test_runs set, a test that was skipped on all kernels is a failure.

function test_name(line) {
	sub(/^(not )?ok [0-9]* ?(- )?/, "", line)
	sub(/ # skip.*/, "", line)
	sub(/ in [0-9]+ms.*/, "", line)
	return line
}

/^# on / { kernel = $3 }
/^not ok/ { failed++; print "failed on " kernel ": " test_name($0) }
/^ok.* # skip/ { skipped++; was_skipped[test_name($0)]; next }
/^ok/ { passed++ }
/^(not )?ok/ { ran[test_name($0)] }

END {
	for (name in was_skipped)
		if (every_test_runs && !(name in ran)) {
			failed++
			print "skipped on every kernel: " name
		}
	printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
	exit failed || !passed
}
