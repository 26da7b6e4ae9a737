#!/usr/bin/env bash
# For scripts that take rules out of a copy of the code, and check that a test then fails.
source "$(dirname "${BASH_SOURCE[0]}")/install.sh"

need cc cargo initdb pg_basebackup redis-server
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z | xargs -0 cp --parents --target-directory="$copy"
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}/without-rules"
cd "$copy" || exit
sed -i 's/name == "PATH"/name == "WITHOUT" || name == "PATH"/' tests/api/harness/instance.rs

# A rule, the test that must notice, the edit that skips the rule while $WITHOUT names it, and any words
# that the failure must have. One build then serves for all.
rules=() tests=() complaints=()
rule() {
  local name=$1 test=$2 file=src/$3 text=$4 edited=$5 code
  code=$(<"$file")
  [[ $code == *"$text"* ]] || { echo "$file no longer has: $text" >&2 && exit 1; }
  edited=${edited//OUT/"std::env::var(\"WITHOUT\").is_ok_and(|rule| rule == \"$name\")"}
  printf '%s\n' "${code/"$text"/"$edited"}" >"$file"
  rules+=("$name") tests+=("$test") complaints+=("${6:-}")
}

check_rules() {
  local index output failure
  cargo test --locked --quiet --test api --no-run
  for index in "${!rules[@]}"; do
    output=$(WITHOUT=${rules[index]} cargo test --locked --quiet --test api "${tests[index]}" 2>&1) || true
    failure=$(sed -n '/panicked at/{n;p}' <<<"$output" | grep -m1 -F "${complaints[index]}") || true
    [[ $output == *"1 failed"* && $failure ]] || { echo "No test failed as it should without the rule '${rules[index]}'." >&2 && exit 1; }
    echo "Without '${rules[index]}', a test fails: ${failure:0:100}"
  done
}
