"""Public data as overlapping studies. docs/results/real.md describes each case."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

import satcausal as sc
from experiments.running import public


@dataclass(frozen=True)
class Case:
    """`effects` has the outcomes of each cause that are common knowledge in the field (model-labelled)."""

    studies: list[sc.Study]
    effects: dict[str, list[str]]
    knowledge: dict[str, Any] | None = None
    truth: dict[str, list] = field(default_factory=dict)

    def integrated(self) -> sc.Result:
        return sc.integrate(self.studies, knowledge=self.knowledge)


def _published_graph(file: str, variables: Any) -> dict[str, list]:
    arcs = pd.read_csv(public(file))[["from", "to"]]
    return {"directed": arcs[arcs.isin(list(variables)).all(axis=1)].to_numpy().tolist(), "confounded": []}


def nhanes() -> Case:
    tiers = [
        {"Age": "age", "Gender": "sex"},
        {"Education": "education"},
        {"Poverty": "income"},
        {"Smoke100": "smoking", "Alcohol12PlusYr": "alcohol", "PhysActive": "exercise", "BMI": "BMI"},
        {"BPSysAve": "blood pressure", "DirectChol": "HDL", "Diabetes": "diabetes"},
        {"HealthGen": "felt health"},
    ]
    orders = {
        "education": ["8th Grade", "9 - 11th Grade", "High School", "Some College", "College Grad"],
        "felt health": ["Poor", "Fair", "Good", "Vgood", "Excellent"],
    }
    studies = []
    for cycle, unmeasured in {"2009_10": ("alcohol", "blood pressure"), "2011_12": ("smoking", "income")}.items():
        names = {old: new for tier in tiers for old, new in tier.items() if new not in unmeasured}
        path = public(f"nhanes/nhanes_{cycle}.csv")
        studies.append(sc.Study(path, cycle, rename=names, keep=list(names), where={"age": {"min": 20}}, types=orders))
    effects = {
        "age": ["blood pressure", "diabetes"],
        "sex": ["HDL", "alcohol"],
        "education": ["income"],
        "alcohol": ["HDL"],
        "exercise": ["diabetes"],
        "BMI": ["diabetes", "HDL", "blood pressure"],
    }
    return Case(studies, effects, {"tiers": [list(tier.values()) for tier in tiers], "exogenous": ["age", "sex"]})


def heart() -> Case:
    keys: dict[str, Any] = {
        "rename": {"num": "disease"},
        "recode": {"disease": {2: 1, 3: 1, 4: 1}},
        "missing": {"chol": [0], "trestbps": [0]},
        "types": dict.fromkeys(("cp", "restecg", "slope", "thal"), "categorical"),
    }
    hospitals = ("cleveland", "hungarian", "switzerland", "va_long_beach")
    symptoms = ["cp", "exang", "oldpeak", "restecg", "slope", "thal", "thalach"]
    return Case(
        [sc.Study(public(f"heart/{name}.csv"), **keys) for name in hospitals],
        {"age": ["disease", "thalach", "trestbps"], "sex": ["disease"], "chol": ["disease"], "disease": symptoms[:3]},
        {"tiers": [["age", "sex"], ["chol", "fbs", "trestbps"], ["disease", "ca"], symptoms]},
    )


def lalonde() -> Case:
    studies = [
        sc.Study(public("lalonde/nsw_experiment.csv"), intervention={"treat": "hard"}),
        sc.Study(public("lalonde/cps_survey.csv"), fixed=["treat"]),
        sc.Study(public("lalonde/psid_survey.csv"), fixed=["treat"], rename={"trt": "treat", "nodeg": "nodegree"}),
    ]
    in_time = [["age", "black", "hisp"], ["educ", "marr", "nodegree"], ["re74"], ["re75"], ["treat"], ["re78"]]
    return Case(studies, {"treat": ["re78"], "educ": ["re78"], "re74": ["re75"], "re75": ["re78"]}, {"tiers": in_time})


def sachs() -> Case:
    designs: dict[str, dict[str, Any]] = {
        "control": {"baseline": None},
        "ICAM-2": {"intervention": "unknown"},
        "Akt inhibitor": {"intervention": {"Akt": "activity"}},
        "G0076": {"intervention": {"PKC": "activity"}},
        "psitectorigenin": {"intervention": {"PIP2": "soft"}},
        "U0126": {"intervention": {"Mek": "activity"}},
        "LY294002": {"intervention": {"PIP3": "activity"}},
        "PMA": {"intervention": {"PKC": "activity"}, "unknown_target": True},
        "b2cAMP": {"intervention": {"PKA": "activity"}, "unknown_target": True},
    }
    studies = [
        sc.Study(public(f"sachs/0{number}_*.csv"), name, transform="log", **{"baseline": "control"} | design)
        for number, (name, design) in enumerate(designs.items(), 1)
    ]
    effects = {"Raf": ["Mek"], "Mek": ["Erk"], "PKA": ["Erk"], "PKC": ["JNK", "p38"]}
    return Case(studies, effects, truth=_published_graph("sachs/consensus.csv", pd.read_csv(studies[0].data)))


def light_tunnel(seed: int = 0) -> Case:
    reference = public("chamber/reference.csv.gz")
    varying = pd.read_csv(reference).nunique().loc[lambda counts: counts > 1].index
    truth, rng = _published_graph("chamber/ground_truth.csv", varying), np.random.default_rng(seed)

    def panel(*targets: str) -> list[str]:
        return [*targets, *rng.permutation(varying.drop(list(targets)))[4:].tolist()]

    studies = [sc.Study(reference, "reference", keep=panel())] + [
        sc.Study(public(f"chamber/{setting}_mid.csv.gz"), setting, keep=panel(setting), intervention={setting: "hard"})
        for setting in sorted(dict(truth["directed"]))
    ]
    effects = {
        "red": ["ir_1"],
        "green": ["vis_3"],
        "blue": ["current"],
        "pol_1": ["angle_1", "ir_3"],
        "pol_2": ["vis_3"],
    }
    return Case(studies, effects, truth=truth)


def papers() -> Case:
    beliefs = ["ATT", "PBC", "SN"]
    return Case(
        [sc.Study(correlation_table=public("metasem/scalco17.csv"))],
        {belief: ["BI", "BEH"] for belief in beliefs} | {"BI": ["BEH"]},
        {"tiers": [beliefs, ["BI"], ["BEH"]]},
    )


def crime() -> list[pd.DataFrame]:
    """Three parts of the rows, each without another sixth of the columns."""
    table = pd.read_csv(public("crime/communities_and_crime.csv"))
    rows = table.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    return [rows.iloc[part::3].drop(columns=rows.columns[part::6]) for part in range(3)]


CASES: dict[str, Callable[[], Case]] = {
    "NHANES": nhanes,
    "Heart": heart,
    "LaLonde": lalonde,
    "Sachs": sachs,
    "Light tunnel": light_tunnel,
    "Papers": papers,
}
