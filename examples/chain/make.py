"""Remake the tables of this folder from the simulated chain X -> Y -> Z -> W."""

from pathlib import Path

import numpy as np

from satcausal import Additive, Network

CHAIN = Network(
    {"X": Additive()} | {effect: Additive((cause,), (0.8,), noise=0.6) for cause, effect in ("XY", "YZ", "ZW")}
)


def main(folder: Path = Path(__file__).parent) -> None:
    rng = np.random.default_rng(0)
    for name, measured in (("first", ["X", "Y", "W"]), ("second", ["X", "Z", "W"])):
        table = CHAIN.sample(1000, rng).select(measured)
        np.savetxt(folder / f"{name}.csv", table.values, "%.3f", ",", header=",".join(measured), comments="")


if __name__ == "__main__":
    main()
