#!/bin/sh
# One example of each strategy. Further flags, such as --model, are passed on. No file is changed.
cd "$(dirname "$0")" || exit
set -x
burnish refine --strategy polish --task "Say in one sentence why pots must dry before firing." "$@"
burnish refine notice.md --strategy self-refine --rubric manners.md --no-write "$@"
burnish refine letter.md --strategy evaluator-optimizer --check "codespell {files}" --rubric manners.md --no-write "$@"
burnish refine --strategy reflexion --task "Write a slogan for a pottery." --check "python is_slogan.py {files}" "$@"
burnish refine letter.md --strategy gradient --check "codespell {files}" --max-total-tokens 8000 --no-write "$@"
burnish refine --strategy steps --arithmetic --task "A kiln holds 14 shelves of 36 cups. 29 crack. How many are whole?" "$@"
cd ../evolve && burnish refine agent.py --rounds 8 --no-write "$@"
