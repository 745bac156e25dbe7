"""The CPU time and memory of every public call, over many kinds and sizes of input. For Linux.

Each input has a new process on one thread, and each call starts from a learner just fitted. A call
that runs out of time counts as having taken the limit, so its ratios are lower bounds.
"""

import json
import os
import re
import subprocess
import sys

from benchmarks import study
from benchmarks.speed import beside_peers, report
from benchmarks.speed.inputs import INPUTS
from benchmarks.speed.refusals import PAST_A_LIMIT, REFUSALS

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


def trial(name: str, calls: list[str], seconds: float, gigabytes: float) -> study.Records:
    job = json.dumps([name, calls, seconds, gigabytes])
    command = [sys.executable, "-m", "benchmarks.speed.worker", job]
    done = subprocess.run(command, env=os.environ | _ONE_THREAD, stdout=subprocess.PIPE, text=True)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    if done.returncode:
        records.append({"call": "making the input", "status": "crashed"})
    return [{"input": name} | record for record in records]


def chosen(pattern: str, most_rows: float) -> dict[str, list[str]]:
    """The calls to make on each input, with the fewest rows first."""
    by_size = sorted(INPUTS.items(), key=lambda named: named[1].rows)
    offered = {name: ["fit", *it.calls] for name, it in by_size if it.rows <= most_rows}
    matching = {
        name: [call for call in calls if re.search(pattern, f"{name}: {call}")]
        for name, calls in ({PAST_A_LIMIT: list(REFUSALS)} | offered).items()
    }
    return {name: calls for name, calls in matching.items() if calls}


def main() -> None:
    parser = study.arguments(__doc__)
    parser.set_defaults(jobs=1)
    example = '"tutorial, 15,000 rows: (effect|mediation)$"'
    parser.add_argument("--only", default="", help=f'a pattern for "input: call", as {example}')
    parser.add_argument("--most-rows", type=int, default=sys.maxsize, help="skip larger inputs")
    parser.add_argument("--seconds", type=float, default=300, help="the CPU time a call may take")
    parser.add_argument("--gigabytes", type=float, default=6, help="the cap on a process's memory")
    parser.add_argument("--top", type=int, default=10, help="the rows of each ranking")
    parser.add_argument("--list", action="store_true", help="only name the inputs and calls")
    parser.add_argument("--peers", action="store_true", help="only time slem-learn and DoWhy-GCM")
    options = parser.parse_args()
    if not (wanted := chosen(options.only, options.most_rows)):
        parser.error(f"Nothing matches {options.only!r}. --list names the inputs and calls.")
    if options.peers:
        beside_peers.compare()
    elif options.list:
        print(*(f"{name}: {'; '.join(calls)}" for name, calls in wanted.items()), sep="\n")
    else:
        tasks = [(*job, options.seconds, options.gigabytes) for job in wanted.items()]
        table = report.tabulated(study.run("speed", trial, tasks, options))
        report.show(table, options.top)
        table.to_csv(path := study.CACHE / "speed.csv")
        print(f"\nEvery measurement is in {path}.")


if __name__ == "__main__":
    main()
