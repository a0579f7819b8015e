"""What loading mends, what it must leave alone, and the keys that choose and weight rows."""

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.studies.loading import load_studies, load_study
from tests.support import shared


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def loaded(columns, **keys):
    return load_study(sc.Study(pd.DataFrame(columns), **keys)).studies[0]


def kinds(columns, **keys):
    return [each.kind for each in loaded(columns, **keys).mended]


def noise(rng, rows, names="abc"):
    return {name: rng.normal(size=rows) for name in names}


def pairs(study):
    return {"-".join(sorted((edge.a, edge.b))) for edge in sc.learn(study, alpha=0.001).edges}


def column(study, name):
    return study.data.values[:, study.data.names.index(name)]


@pytest.mark.parametrize(
    ("code", "draw"),
    [
        (99, lambda rng: rng.normal(40, 10, 600).round()),
        (99, lambda rng: rng.integers(18, 86, 600)),
        (9, lambda rng: rng.integers(1, 6, 600)),
        (-9, lambda rng: rng.integers(2, size=600)),
        (-1, lambda rng: rng.poisson(6, 600)),
        (999.9, lambda rng: rng.normal(120, 20, 600)),
    ],
)
def test_a_detached_code_is_missing_unless_the_user_says_otherwise(rng, code, draw):
    refused = rng.random(600) < 0.06
    columns = {name: np.where(refused, code, draw(rng)) for name in "ab"} | noise(rng, 600, "c")
    assert (np.isnan(column(loaded(columns), "a")) == refused).all() and not pairs(columns)
    assert (column(loaded(columns, missing={"a": []}), "a") == columns["a"]).all()


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.lognormal(4, 0.2, 600) * (rng.random(600) < 0.7),
        lambda rng: rng.choice([3, 4, 5, 6, 8], 600),
        lambda rng: rng.choice([0, 3, 6, 9], 600),
        lambda rng: rng.choice([-1, 0, 1], 600),
        lambda rng: rng.normal(85, 10, 600).round().clip(0, 99),
        lambda rng: rng.lognormal(size=600),
        lambda rng: rng.poisson(3, 600),
    ],
)
def test_real_piles_and_tails_are_values(rng, draw):
    assert not any(kinds({"x": draw(rng)} | noise(rng, 600)) for _ in range(10))


def test_slips_go_but_the_effect_of_something_rare_stays(rng):
    columns = noise(rng, 500)
    columns["a"][[17, 230]] = 300, -310
    assert loaded(columns).data.rows == 498 and "a is -310 and 300" in str(sc.check(pd.DataFrame(columns)))
    ill = rng.random(500) < 0.03
    assert pairs({"ill": ill, "marker": 50 * ill + rng.normal(size=500)}) == {"ill-marker"}


def test_a_few_far_values_stay_if_something_rare_explains_them(rng):
    treated = np.arange(300) % 75 == 9
    assert not kinds({"treated": treated, "y": 15 * treated + rng.normal(size=300)})


def test_a_small_pile_of_zeros_is_no_slip(rng):
    columns = noise(rng, 300)
    columns["a"] = (50 + 3 * columns["a"]) * (np.arange(300) % 25 > 0)
    assert (column(loaded(columns), "a") == 0).sum() == 12


def test_a_lone_zero_far_from_the_rest_is_a_slip(rng):
    pressure = np.append(rng.normal(130, 17, 199).round(), 0)
    assert kinds({"pressure": pressure} | noise(rng, 200)) == ["outlier"]


def test_a_tail_that_passes_zero_is_no_code(rng):
    assert not any(kinds({"x": rng.normal(20, 10, 300).round()} | noise(rng, 300)) for _ in range(20))


@pytest.mark.parametrize("levels", [[0, 1, 2, 3, 4, 5, 7], [-3, 0, 1, 2], [9, 19, 29, 99]])
def test_a_detached_value_is_an_amount_if_a_trend_carries_on_to_it(rng, levels):
    x = rng.choice(levels, 300)
    assert not kinds({"x": x, "y": 3 * x / x.std() + rng.normal(size=300)})
    answer = np.where(x == max(levels, key=abs), rng.choice(sorted(levels, key=abs)[:-1], 300), x)
    assert kinds({"x": x, "y": answer / answer.std() + rng.normal(size=300)}) == ["missing code"]


def test_codes_shared_by_related_answers_are_no_trend(rng):
    trait, refused = rng.normal(size=400), rng.random(400) < 0.08
    answers = {name: (3 + trait + 0.3 * rng.normal(size=400)).round().clip(1, 5) for name in "abc"}
    assert kinds({name: np.where(refused, 9, values) for name, values in answers.items()}) == ["missing code"] * 3


@pytest.mark.parametrize("floor", [0, 0.5])
def test_rows_at_the_floor_of_every_column_are_no_copies(rng, floor):
    uses = rng.random(300) < 0.5
    assert loaded({name: floor + uses * rng.uniform(1, 90, 300).round(2) for name in "abc"}).data.rows == 300


def test_two_eyes_are_no_imputations(rng):
    columns = {name: values.repeat(2) for name, values in noise(rng, 150).items()} | {"ill": rng.random(300) < 0.2}
    table = loaded(columns).data
    assert (table.rows, table.clusters.max() + 1) == (300, 150) and not table.gaps.any()


@pytest.mark.parametrize("visits", [2, 4])
def test_a_change_over_a_few_visits_is_found(rng, visits):
    person, visit = np.divmod(np.arange(100 * visits), visits)
    columns = {name: values[person] for name, values in noise(rng, 100).items()}
    columns |= {"id": person, "visit": visit, "y": 1.5 * visit / visits + rng.normal(size=len(visit))}
    assert pairs(columns) == {"visit-y"}


def test_rows_ranked_by_their_total_are_no_series(rng):
    frame = pd.DataFrame(noise(rng, 300)).cumsum(axis=1)
    ranked = frame.iloc[np.argsort(-frame.sum(axis=1))].reset_index(drop=True)
    assert not kinds(ranked) and pairs(ranked) == {"a-b", "b-c"}


def test_codes_are_categories_only_where_the_data_say_so(rng):
    codes = rng.integers(1, 16, 800)

    def type_given(effect, **keys):
        return loaded({"code": codes, "y": effect + rng.normal(size=800)}, **keys).data.types[0]

    jagged = rng.normal(size=16)[codes]
    assert type_given(jagged) == "categorical" and type_given(jagged, types={"code": "ordinal"}) == "ordinal"
    assert {type_given(effect) for effect in (0, codes, (codes - 8) ** 2 / 9, 3 * (codes > 7))} == {"continuous"}


def test_a_count_of_rows_is_a_variable_if_others_follow_it_unsorted(rng):
    dose = np.arange(1, 101)
    columns = {"dose": dose} | {name: dose / 25 + rng.normal(size=100) for name in "ab"}
    assert pairs(columns) == {"a-dose", "b-dose"}
    assert "dose" in loaded({"dose": dose} | noise(rng, 100)).left_out
    assert "dose" in loaded(columns | {"a": np.sort(columns["a"])}).left_out


def test_dates_saved_as_numbers(rng):
    days = pd.Timestamp("2019-01-01") + pd.to_timedelta(rng.integers(900, size=200), "D")
    serial = (days - pd.Timestamp("1899-12-30")).days
    columns = {"x": days.strftime("%Y%m%d").astype(int), "y": (serial - 25_569) * 86_400, "admitted": serial}
    columns |= {"z": serial[::-1], "income": rng.integers(20_000, 90_000, 200)}
    assert sorted(loaded(columns).left_out) == ["admitted", "x", "y"]
    assert [flag.variables for flag in sc.check(pd.DataFrame(columns)).flags if flag.kind == "date"] == [("z",)]


@pytest.mark.parametrize("keys", [{}, {"drop": ["patient_id"]}, {"rename": {"patient_id": "k"}, "cluster": "k"}])
def test_repeated_visits_lower_the_effective_rows(rng, keys):
    person = rng.permutation(np.repeat(np.arange(60), 20))
    columns = {"patient_id": person} | {name: rng.normal(size=60)[person] + rng.normal(size=1200) for name in "abcdef"}
    study = sc.Study(columns, **keys)
    assert 1200 / (1 + 19 * 0.4) < loaded(columns, **keys).data.effective_rows < 1200 / (1 + 19 * 0.2)
    assert not pairs(study) and not sc.learn(study, test="fisher-z", alpha=0.001).edges
    assert load_study(sc.summarise(study)).studies[0].data.rows < 300
    assert loaded(columns, independent_rows=True).data.effective_rows == 1200


def test_copies_go_and_rows_that_are_equal_by_chance_stay(rng):
    whole, answers = (
        pd.DataFrame(noise(rng, 200)).round(2),
        pd.DataFrame(rng.integers(4, size=(300, 3)), None, [*"abc"]),
    )
    drawn = whole.sample(800, replace=True, random_state=0)
    assert loaded(drawn).data.rows == len(drawn.drop_duplicates())
    assert loaded(pd.concat([answers] * 3)).data.rows == loaded(answers).data.rows == 300
    assert loaded(drawn, independent_rows=True).data.rows == 800


def test_stacked_imputations_become_the_table_that_was_imputed(rng):
    original = pd.DataFrame(noise(rng, 200)).mask(rng.random((200, 3)) < 0.1).dropna(how="all")
    versions = [original.fillna(pd.DataFrame(noise(rng, 200))).assign(**{".imp": k}) for k in range(1, 6)]
    np.testing.assert_array_equal(loaded(pd.concat(versions, ignore_index=True)).data.values, original)


@pytest.mark.parametrize(
    "past",
    [
        lambda rng: rng.normal(size=360).cumsum(),
        lambda rng: np.arange(360) / 70 + rng.normal(size=360),
        lambda rng: 2 * np.sin(np.arange(360) * np.pi / 6) + rng.normal(size=360),
    ],
)
def test_series_keep_only_their_true_edges(rng, past):
    columns = {"month": np.arange(1, 361)} | {name: past(rng) for name in "abcd"}
    columns["d"] += 0.7 * columns["c"]
    assert pairs(columns) - {f"{name}-month" for name in "abcd"} == {"c-d"}
    del columns["month"]
    assert pairs(columns) == {"c-d"} and "one row" in " ".join(sc.learn(columns).record.assumptions)


def test_sorting_and_planned_settings_make_no_series(rng):
    group, dose = rng.integers(3, size=600), np.tile(np.arange(50), 12)
    frame = pd.DataFrame({"group": group, "dose": dose} | noise(rng, 600))
    frame["a"] += group + dose / 10
    frame["b"] += frame.a
    for order in ([], ["a"], ["group", "b"]):
        assert not kinds(frame.sort_values(order))


def test_weights_undo_a_sample_drawn_by_a_common_effect(rng):
    frame = pd.DataFrame(noise(rng, 8000))
    chance = np.where(frame.a + frame.b > 0, 0.5, 0.1)
    frame = frame.assign(w=1 / chance)[rng.random(8000) < chance]
    assert pairs(sc.Study(frame, drop=["w"])) == {"a-b"} and not pairs(sc.Study(frame, weights="w"))
    table = loaded(frame, weights="w").data
    assert table.effective_rows == pytest.approx(frame.w.sum() ** 2 / (frame.w**2).sum())
    covariance = np.cov(frame.a, frame.b, aweights=frame.w)
    assert table.correlations[0, 1] == pytest.approx(covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]))


def test_where_and_keep_equal_choosing_by_hand(rng, tmp_path):
    frame = pd.DataFrame(noise(rng, 300) | {"age": rng.integers(5, 80, 300), "sex": rng.choice(["f", "m", "x"], 300)})
    frame.to_csv(tmp_path / "all.csv", index=False)
    keys = 'keep = ["a", "b", "sex"]\nwhere = { age = { min = 20, max = 60 }, sex = ["f", "m"] }'
    (tmp_path / "studies.toml").write_text(f'[[study]]\ndata = "all.csv"\n{keys}')
    found = load_study(tmp_path / "studies.toml").studies[0].data
    expected = loaded(frame.query("20 <= age <= 60 and sex != 'x'")[["a", "b", "sex"]]).data
    assert (found.names, found.types) == (expected.names, expected.types)
    np.testing.assert_allclose(found.values, expected.values)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"keep": ["aeg"]}, "keep.*Did you mean 'age'"),
        ({"where": {"sex": ["femal"]}}, "where, sex.*Did you mean 'female'"),
        ({"where": {"sex": {"min": 1}}}, "no min or max"),
        ({"where": {"age": {"min": 200}}}, "no row is left"),
        ({"where": {"age": {"above": 20}}}, "`where` cannot be"),
        ({"weights": "a"}, "data row 2, column 'a': a weight must be"),
        ({"cluster": "sex"}, "only 2 clusters"),
    ],
)
def test_bad_keys(rng, keys, message):
    with pytest.raises(sc.InputError, match=message):
        loaded(noise(rng, 50) | {"age": rng.integers(20, 70, 50), "sex": ["female", "male"] * 25}, **keys)


def test_a_test_that_cannot_weigh_refuses_weights(rng):
    with pytest.raises(sc.InputError, match="cannot honour `weights`"):
        sc.learn(sc.Study(noise(rng, 50) | {"w": rng.uniform(1, 2, 50)}, weights="w"), test="mixed")


def test_missing_values_are_among_the_assumptions(rng):
    columns = noise(rng, 100)
    assert "missing" not in " ".join(sc.learn(columns).record.assumptions)
    columns["a"][:10] = np.nan
    for result in (sc.learn(columns), sc.integrate([columns])):
        assert "Whether a value is missing" in str(result)


def test_age_and_diastolic_pressure_are_joined_in_nhanes():
    keys = {"keep": ["Age", "Gender", "BMI", "BPSysAve", "BPDiaAve"], "where": {"Age": {"min": 20}}}
    keys |= {"weights": "WTMEC2YR", "cluster": ["SDMVSTRA", "SDMVPSU"], "missing": {"BPDiaAve": [0]}}
    assert "Age-BPDiaAve" in pairs(sc.Study(shared("data/nhanes/nhanes_2009_10.csv"), **keys))


def test_the_fit_sees_an_effect_within_a_few_clusters_and_no_other(rng):
    person = np.repeat(np.arange(10), 50)
    columns = {"ID": person} | {name: rng.normal(size=10)[person] + rng.normal(size=500) for name in "abcd"}
    columns["d"] += 0.5 * columns["c"]
    assert [(edge.a, edge.b) for edge in sc.integrate([columns]).edges if edge.probability["status"] > 0.9] == [
        ("c", "d")
    ]


@pytest.mark.parametrize("levels", [[0, 1, 2, 3, 4, 5, 7], [1, 2, 3, 4, 5, 9], [*range(18, 80), *[99] * 9]])
@pytest.mark.parametrize("trend", [lambda z: 0.2 * z, lambda z: z.clip(None, 0.3), lambda z: 0.5 * z * z])
def test_a_detached_value_is_an_amount_if_a_weak_or_curved_trend_carries_on_to_it(rng, levels, trend):
    x = rng.choice(levels, 1500)
    assert not kinds({"x": x, "y": trend((x - x.mean()) / x.std()) + rng.normal(size=1500)})


def test_refusing_to_answer_may_depend_on_an_unrelated_column(rng):
    shy = rng.normal(size=600)
    assert kinds({"x": np.where(shy > 1.3, 9, rng.integers(1, 6, 600)), "shy": shy}) == ["missing code"]


def test_a_long_tail_that_is_cut_off_at_999_is_no_code(rng):
    assert not any(kinds({"x": rng.lognormal(5, 1, 300).round().clip(0, 999)} | noise(rng, 300)) for _ in range(30))


def test_small_tables_have_neither_copies_nor_slips_by_chance(rng):
    alike = (
        {name: (4 * trait + rng.normal(size=60) * 0.7).round() for name in "abc"} for trait in rng.normal(size=(40, 60))
    )
    assert not any(map(kinds, alike))
    assert sum(bool(kinds({"x": rng.lognormal(size=60), "y": rng.standard_t(3, 60)})) for _ in range(100)) <= 4
    frame = pd.DataFrame(noise(rng, 50)).round(1)
    assert loaded(pd.concat([frame, frame[:10]])).data.rows == 50


def test_amounts_that_lie_where_dates_do(rng):
    seconds, days = rng.integers(1_150_000_000, 1_250_000_000, (2, 200)), rng.integers(40_000, 45_000, (2, 200))
    columns = {"revenue": seconds[0], "created_at": seconds[1], "sales_per_day": days[0], "cost_to_date": days[1]}
    assert list(loaded(columns).left_out) == ["created_at"]


@pytest.mark.parametrize("name", ["no", "NO", "index", "sample"])
def test_a_heading_that_may_be_a_measurement_numbers_the_cases_only_if_its_values_do(rng, name):
    for measured in (rng.integers(5, 200, 300), rng.integers(10_000, 900_000, 300)):
        assert pairs({name: measured, "y": measured / measured.std() + rng.normal(size=300)}) == {f"{name}-y"}
    visits = np.arange(100).repeat(rng.integers(1, 6, 100))
    for numbers in (rng.permutation(900)[:300], np.arange(300) * 700, rng.permutation(300) // 3, visits):
        assert name in loaded({name: numbers} | noise(rng, len(numbers))).left_out


@pytest.mark.parametrize(
    ("name", "groups"), [("site", 3), ("Centre", 8), ("school", 40), ("school", 150), ("zip", 400)]
)
def test_codes_of_groups_are_no_amounts(rng, name, groups):
    code = rng.integers(groups, size=1200)
    columns = {name: code + 101} | {each: rng.normal(size=groups)[code] + rng.normal(size=1200) for each in "abcd"}
    columns["d"] += 0.5 * columns["c"]
    table = loaded(columns).data
    assert table.types[0] == "categorical" if groups < 100 else name not in table.names and table.design_effect > 1.3
    assert {pair for pair in pairs(columns) if name not in pair} == {"c-d"}


def test_years_of_school_and_stays_in_hospital_are_amounts(rng):
    years = rng.integers(4, 19, 800)
    columns = {"school": years, "hospital": rng.poisson(0.6, 800), "wage": years / 10 + rng.normal(size=800)}
    assert "categorical" not in loaded(columns).data.types


def waves(rng, count=5, people=200):
    traits = rng.normal(size=(people, 6))
    return [pd.DataFrame(3 * traits + rng.normal(size=traits.shape), columns=[*"abcdef"]) for _ in range(count)]


@pytest.mark.parametrize("form", ["in order", "by number", "by label", "split"])
def test_waves_of_the_same_people_are_worth_little_more_than_one(rng, form):
    studies = waves(rng)
    if form != "in order":
        people = [f"P{number}" for number in range(200)] if form == "by label" else 7 * np.arange(200)
        studies = [wave.assign(id=people).sample(frac=1, random_state=rng) for wave in studies]
    if form == "split":
        studies = sc.Study(pd.concat(wave.assign(wave=at) for at, wave in enumerate(studies)), split_by="wave")
    worth = sum(study.data.effective_rows for study in load_studies(studies).studies)
    assert worth == pytest.approx(1000 / (1 + 4 * 0.9**2), rel=0.1)


def test_waves_make_no_false_edges(rng):
    for _ in range(3):
        assert all(edge.probability["status"] < 0.9 for edge in sc.integrate(waves(rng)).edges)


def test_other_people_with_the_same_numbers_or_in_the_same_order_are_no_waves(rng):
    frames = [pd.DataFrame(noise(rng, 200)).cumsum(axis=1).sort_values("a").assign(id=range(200)) for _ in range(6)]
    assert not any(study.mended for study in load_studies(frames).studies)
