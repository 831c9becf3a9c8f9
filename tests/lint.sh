#!/usr/bin/env bash
# lint.sh BUILD: checks the format of all sources and tests, and lints them.
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/.."

git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' | xargs -0 clang-format --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
git ls-files -z '*.py' | xargs -0 /usr/bin/python3 -m flake8
/usr/bin/python3 -m mypy --cache-dir "$build/mypy" tests/benchmark tests/lint_folders.py
/usr/bin/python3 tests/lint_folders.py
tsc -p tools/report/formats/html/jsconfig.json

# A source that is built more than once, such as a back end for each MPI, is linted once.
mkdir -p "$build/lint"
ln -sf "$(clang -print-resource-dir)/include/omp.h" "$build/lint"
# This version skips the system's headers, which halves its time.
tidy=(clang-tidy-22 --quiet -p "$build/lint" "--extra-arg=-idirafter$build/lint")
/usr/bin/python3 - "$build" <<'END' | xargs -P "$(nproc)" -n 1 "${tidy[@]}" 2> >(grep -v 'warnings\? generated' >&2)
import json, os, sys
build = sys.argv[1]
commands = {entry["file"]: entry for entry in reversed(json.load(open(f"{build}/compile_commands.json")))
            if entry["file"].endswith((".c", ".cpp")) and not entry["file"].startswith(build)}
json.dump(list(commands.values()), open(f"{build}/lint/compile_commands.json", "w"))
print(*(os.path.relpath(file) for file in commands), sep="\n")
END
echo "lint: no findings"
