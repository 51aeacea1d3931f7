"""``lifebound toy``: rerun the paper's toy example and print its table."""

import argparse
import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lifebound.experiments.toy.study import ToyResult

# One run's mean error has a standard deviation of at most 1.5 points, so this many runs bring each
# standard error under 0.03 points.
DEFAULT_RUNS = 4000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--runs",
        type=int,
        default=DEFAULT_RUNS,
        metavar="R",
        help="independent sequences of tasks (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, help="random seed (default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--jobs", type=int, metavar="N", help="local cores to use, or -1 for all (default: 1)"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(arguments: argparse.Namespace) -> int:
    from numpy.random import default_rng
    from tqdm import tqdm

    from lifebound._support.parallel import workers
    from lifebound.experiments.toy.study import ToySetting, check_runs, run_toy

    if arguments.seed < 0:
        raise ValueError(f"seed must not be negative, got {arguments.seed}")
    check_runs(arguments.runs)
    with (
        workers(jobs=arguments.jobs, scheduler=arguments.scheduler),
        tqdm(total=arguments.runs, unit=" runs", mininterval=0.5, leave=False) as bar,
    ):
        result = run_toy(
            ToySetting(),
            arguments.runs,
            default_rng(arguments.seed),
            progress=lambda done, _: bar.update(done - bar.n),
        )
    if arguments.json:
        print(json.dumps(result.as_dict() | {"seed": arguments.seed}, indent=2))
    else:
        print(_as_text(result, arguments.runs, arguments.seed))
    return 0


def _as_text(result: "ToyResult", runs: int, seed: int) -> str:
    layout = "{:<29}{:<8}{:<17}{}"
    table = result.table()
    lines = [
        f"Test error on task n + 1, averaged over n = 2..{result.setting.tasks} "
        f"({runs:,} runs, seed {seed})",
        "",
        layout.format(table.index.name, *table.columns),
    ]
    for name, paper, ours, role in table.itertuples():
        lines.append(layout.format(name, f"{paper:.1%}" if paper else "-", f"{ours:.2%}", role))
    lines += [
        "",
        "± is one standard error. The paper gives no data distribution, so ours has two constants",
        "fitted to the rows marked fitted. The other rows played no part in that fit.",
    ]
    return "\n".join(lines)
