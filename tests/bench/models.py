"""What Roux adds to each recipe: a DAG of small joins, against the bare statements."""

from collections.abc import Iterator
from functools import partial

from bench import generate
from bench.measure import (
    SCALING_TARGET,
    Bench,
    Cost,
    Figure,
    measure,
    measure_build,
    memory,
    ratio,
    require_equal,
)
from harness.servers import Database
from harness.workspace import workspace

RECIPES = 500
TARGETS: dict[Database, dict[str, float]] = {
    "postgres": {"first build": 4, "forced rebuild": 4, "nothing to do": 0.2},
    "sqlite": {},
}
# Each of Roux's runs, and the peer's run that it is set against.
PEER_RUNS = {"first build": "create", "forced rebuild": "replace", "nothing to do": "create"}


def one_round(bench: Bench, database: Database, n: int) -> dict[str, Cost]:
    models = list(generate.models(n))
    bare = "".join(
        f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} AS {query};\n" for name, query in models
    )
    totals = "".join(f"SELECT count(*), sum(id * v) FROM {name};\n" for name, _ in models)

    with workspace(bench.context, database) as peer:
        costs = {run: measure(peer, peer.client(), bare) for run in ("create", "replace")}
        expected = peer.query(totals)
    with workspace(bench.context, database) as space:
        recipes = (f'recipe.sql "{name}" {{ query = "{query}" }}\n' for name, query in models)
        space.write("flow.lua", "".join(recipes))
        costs["first build"] = measure_build(space)
        require_equal("the first build", space.query(totals), expected)
        costs["nothing to do"] = measure_build(space)
        costs["forced rebuild"] = measure_build(space, "--force")
        require_equal("the rebuild", space.query(totals), expected)
    return costs


def against_peer(bench: Bench, database: Database) -> Iterator[Figure]:
    n = bench.size(RECIPES)
    costs = bench.medians(partial(one_round, bench, database, n))
    for run, peer_run in PEER_RUNS.items():
        what = f"{n:,} recipes, {run} / bare statements"
        yield ratio(what, costs[run], costs[peer_run], TARGETS[database].get(run))
    yield memory(f"{n:,} recipes, peak memory", costs["first build"], at_most=None)


def scaling(bench: Bench, database: Database) -> Iterator[Figure]:
    n = bench.size(RECIPES)
    few, many = (bench.medians(partial(one_round, bench, database, size)) for size in (n, 10 * n))
    sizes = f"{10 * n:,} / {n:,} recipes"
    for run in PEER_RUNS:
        yield ratio(f"{sizes}, {run}", many[run], few[run], SCALING_TARGET)
    yield ratio(f"{sizes}, bare statements", many["create"], few["create"])
    yield memory(f"{10 * n:,} recipes, peak memory", many["first build"], at_most=None)
