#!/bin/sh
# A pump gets a new sensor. The old sensor's model and 8 new labels give a better model than either does alone.
set -eu
accgen=${1:-accgen}
data=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Tests a model on 400 rows from the new sensor.
show() {
    "$accgen" predict "$data/test.csv" "$work/$1" /dev/null >"$work/log" 2>/dev/null
    printf '%-42s %s\n' "$2" "$(sed -n 's/^Accuracy = \(.*%\).*/\1/p' "$work/log")"
}

"$accgen" --version
"$accgen" train -q "$data/old.csv" "$work/old"
"$accgen" train -q "$data/few.csv" "$work/few"
"$accgen" adapt -q --from "$work/old" "$data/new.csv" "$work/adapted" 2>"$work/log" || { cat "$work/log" >&2; exit 1; }
"$accgen" train -q --from "$work/old" "$data/few.csv" "$work/both" 2>"$work/log" || { cat "$work/log" >&2; exit 1; }

echo "Accuracy on the new sensor:"
show old "The old sensor's model"
show adapted "The same, adapted with no labels"
show few "8 labelled rows alone"
show both "The old model, updated with those rows"
