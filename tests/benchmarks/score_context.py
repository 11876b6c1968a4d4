"""How often `context` holds the memory that a prompt needs, and is empty when it needs none.

python -m tests.benchmarks.score_context WORK_FOLDER [--show]
"""

import sys
from contextlib import closing
from pathlib import Path
from statistics import mean

from tests.benchmarks import recall_cases as cases
from tests.benchmarks.fit_ranking import library_of
from tests.support import Calls


def score(library, case, empty_prompts):
    """Return the prompts that were missed, and those that got context although they need none."""
    call = Calls(library)
    given = {prompt: call("context", prompt=prompt)["items"] for prompt in [*case.questions, *empty_prompts]}
    missed = [query for query, ids in case.questions.items() if ids.isdisjoint(x["message_id"] for x in given[query])]
    return (
        missed,
        [prompt for prompt in empty_prompts if given[prompt]],
        mean(len(each) for each in given.values() if each),
    )


def main():
    unseen = cases.invented("unseen")
    talk = cases.together("", cases.invented("chat-zh"), cases.invented("chat-en"))._replace(questions={})
    for case in [*map(cases.invented, cases.INVENTED), cases.mixed(), unseen, cases.together("unseen+", talk, unseen)]:
        empty_prompts = cases.needing_no_memory(case.name.startswith("unseen"))
        with closing(library_of(case, Path(sys.argv[1]))) as library:
            missed, needless, lines = score(library, case, empty_prompts)
        held, empty = 1 - len(missed) / len(case.questions), 1 - len(needless) / len(empty_prompts)
        print(f"{case.name:10} holds {held:.2f} of {len(case.questions):3}, empty for {empty:.2f}, {lines:.1f} lines")
        if "--show" in sys.argv:
            print("  missed:", *missed, "\n  needless:", *needless, sep=" | ")


if __name__ == "__main__":
    main()
