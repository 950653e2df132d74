#!/bin/sh
# Adapts to each speaker in turn from one row per vowel, alone and with the other 14 speakers' models.
set -eu
accgen=${1:-accgen}
data=$(dirname "$0")/vowels.svm
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$accgen" --version
echo "Training a model for each of 15 speakers, on 66 rows: 11 vowels, 6 frames of each."
mkdir "$work/models"
for speaker in $(seq 15); do
    grep " qid:$speaker " "$data" >"$work/$speaker.svm"
    "$accgen" train -q -c 10 -g scale "$work/$speaker.svm" "$work/models/$speaker.model"
done

# Trains on own.svm with the given flags, and prints the accuracy on test.svm.
accuracy() {
    "$accgen" train -q "$@" "$work/own.svm" "$work/new.model" 2>"$work/log" || { cat "$work/log" >&2; exit 1; }
    "$accgen" predict "$work/test.svm" "$work/new.model" /dev/null >"$work/log"
    sed 's/Accuracy = \(.*\)%.*/\1/' "$work/log"
}

echo "Each speaker is then new, gives one frame per vowel, and is tested on the other five."
for speaker in $(seq 15); do
    mv "$work/models/$speaker.model" "$work/aside"
    for frame in 0 1 2 3 4 5; do
        awk -v frame=$frame -v work="$work" '{ print >(work (seen[$1]++ == frame ? "/own.svm" : "/test.svm")) }' \
            "$work/$speaker.svm"
        alone=$(accuracy --tune)
        adapted=$(accuracy --from "$work/models")
        echo "$speaker $alone $adapted"
    done
    mv "$work/aside" "$work/models/$speaker.model"
done >"$work/results"

awk 'BEGIN { printf "\n%8s %18s %15s\n", "speaker", "without transfer", "with transfer" }
     { alone += $2; adapted += $3; all_alone += $2; all_adapted += $3 }
     NR % 6 == 0 { printf "%8d %17.1f%% %14.1f%%\n", $1, alone / 6, adapted / 6; alone = adapted = 0 }
     END { printf "%8s %17.1f%% %14.1f%%\n", "mean", all_alone / NR, all_adapted / NR }' "$work/results"
