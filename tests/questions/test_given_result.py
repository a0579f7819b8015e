"""What takes a result takes its file too, and says so when it gets anything else."""

import pytest

import satcausal as sc

CASE = sc.simulate(variables=4, studies=2, unmeasured=0, seed=1)
USES = {
    "compare": lambda result: sc.compare(result, CASE),
    "effect": lambda result: sc.effect(CASE.studies, *CASE.truth["directed"][0], result=result),
    "suggest": sc.suggest,
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_a_file_answers_as_its_result_does_and_a_number_is_refused(use, tmp_path):
    result = sc.integrate(CASE.studies)
    result.save(file := tmp_path / "result.json")
    assert str(use(file)) == str(use(result))
    with pytest.raises(sc.InputError, match=r"Give .*(\.json file|its path)"):
        use(3)
