import argparse
import secrets
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from archesong import scan, train
from archesong.threads import thread_count
from benchmarks.features.cold_server import print_cold_server
from benchmarks.features.inputs import SIZES, Inputs, write_inputs
from benchmarks.features.measuring import Cost, costs_of

ROUTES = {"api": "API", "command": "Command", "app": "App"}


def compile_kernels(inputs: Inputs) -> None:
    for method in ("auto", "aa-imk", "daa-imk-simplex", "min-hash"):
        model = train(inputs.examples, method, settings={"n_atoms": 4})
        model.identify(inputs.clip)
        with TemporaryDirectory() as results:
            scan(model, inputs.survey, results)


def print_table(by_route: dict[str, dict[str, Cost]]) -> None:
    print("| Feature |", *(f"{ROUTES[route]}: seconds (CPU) | MB |" for route in by_route))
    print("|---" + "|--:" * 2 * len(by_route) + "|")
    for feature in dict.fromkeys(feature for costs in by_route.values() for feature in costs):
        cells = (
            "{:.2f} ({:.2f}) | {:.0f} |".format(*costs[feature]) if feature in costs else "| |"
            for costs in by_route.values()
        )
        print(f"| {feature} |", *cells, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10_000))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--routes", nargs="+", choices=ROUTES, default=list(ROUTES))
    options = parser.parse_args()
    print(f"Seed {options.seed}, {thread_count()} cores. MB is the process's peak resident memory.")
    with TemporaryDirectory() as temporary:
        compile_kernels(write_inputs(Path(temporary), SIZES["small"], options.seed))
        if "app" in options.routes:
            print_cold_server(Path(temporary))
    for name in options.sizes:
        print(f"\n{name.capitalize()}: {SIZES[name]}.\n")
        with (
            TemporaryDirectory() as temporary,
            ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes,
        ):
            folder = Path(temporary)
            inputs = write_inputs(folder / "inputs", SIZES[name], options.seed)
            print_table(
                {
                    route: processes.submit(costs_of, route, inputs, folder / route).result()
                    for route in options.routes
                }
            )


if __name__ == "__main__":
    main()
