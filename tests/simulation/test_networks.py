import gzip
import json
from itertools import product

import numpy as np
import pytest

from satcausal.core.errors import InputError
from satcausal.simulation.mechanisms import Additive
from satcausal.simulation.network import Network, columns
from satcausal.simulation.network_files import read_network
from satcausal.simulation.random_networks import MODELS, random_network, rewired
from tests.support import shared

BIF = """// The lawn. variable ghost { type discrete [ 1 ] { a }; }
network "lawn" { property "by hand"; }
variable wet { type discrete [ 3 ] { dry, damp, soaked }; }
variable rain { property position = (1, 2); type discrete [ 2 ] { no, yes }; }
variable "hose" { type discrete[2] { "off" "on" }; }
probability ( wet | rain, hose ) {
  (yes, off) 0.1, 0.6, 0.3; /* rows may come
  in any order */
  (no, off) 1.0, 0.0, 0.0;
  default 0.0, 0.2, 0.8;
}
probability ( rain ) { table 0.7, 0.3; }
probability ( "hose" "rain" ) { table 0.4 0.9 0.6 0.1; }
"""
WET = {("no", "off"): (1, 0, 0), ("yes", "off"): (0.1, 0.6, 0.3)}


def written(path, text):
    content = text.encode()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


@pytest.mark.parametrize(("name", "hose_on"), [("lawn.bif", (0.6, 0.1)), ("hard.bif.gz", (0.5, 0.5))])
def test_a_discrete_sample_follows_the_joint_distribution(tmp_path, name, hose_on):
    network = read_network(written(tmp_path / name, "\ufeff" + BIF.replace("\n", "\r\n")))
    drawn = columns(network.sample(40_000, 0, {"hose": "hard"} if "hard" in name else None))
    for (r, rain), hose, (w, wet) in product(
        enumerate(["no", "yes"]), ["off", "on"], enumerate(["dry", "damp", "soaked"])
    ):
        expected = (0.7, 0.3)[r] * (hose_on[r] if hose == "on" else 1 - hose_on[r])
        expected *= WET.get((rain, hose), (0, 0.2, 0.8))[w]
        seen = np.mean((drawn["rain"] == rain) & (drawn["hose"] == hose) & (drawn["wet"] == wet))
        assert seen == pytest.approx(expected, abs=0.008 if expected else 0)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("rain, hose )", "rian, hose )", "line 6.*Did you mean 'rain'"),
        ("(yes, off)", "(yes, of)", "line 6, table of 'wet': cannot use"),
        ("0.1, 0.6, 0.3", "0.1, 0.9", "3 probabilities"),
        ("0.1, 0.6, 0.3", "0.5, 0.6, 0.3", r"row \(yes, off\)"),
        ("default 0.0, 0.2, 0.8;", "", r"row \(no, on\)"),
        ("probability ( rain ) { table 0.7, 0.3; }", "", "'rain' has no probability"),
        ('"hose" "rain"', "rain hose", "second probability"),
        (BIF, "a,b\n1,2\n", "no variable"),
    ],
)
def test_a_faulty_bif_is_refused_with_its_place(tmp_path, old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        read_network(written(tmp_path / "bad.bif", BIF.replace(old, new)))


@pytest.mark.parametrize(
    ("name", "nodes", "arcs"), [("alarm.bif", 37, 46), ("pigs.bif.gz", 441, 592), ("arth150.json", 107, 150)]
)
def test_published_networks_have_their_published_sizes(name, nodes, arcs):
    network = read_network(shared(f"data/networks/{name}"))
    assert (len(network.sample(5).names), len(network.arcs)) == (nodes, arcs)


def test_a_gaussian_file_gives_the_moments_worked_by_hand(tmp_path):
    equations = {"y": {"intercept": 1, "coefficients": {"x": 2}, "variance": 9}, "x": {"intercept": 3, "variance": 4}}
    network = read_network(written(tmp_path / "net.json", json.dumps({"parameters": equations})))
    for intervention, means, covariance in (
        (None, [7, 3], [[25, 8], [8, 4]]),
        ({"y": "hard"}, [4, 3], [[9, 0], [0, 4]]),
        ({"y": "soft"}, [10, 3], [[16 + 3.75**2, 8], [8, 4]]),
    ):
        values = network.sample(100_000, 1, intervention).values
        assert values.mean(axis=0) == pytest.approx(means, abs=0.06)
        assert np.cov(values.T) == pytest.approx(np.array(covariance), rel=0.02, abs=0.06)


@pytest.mark.parametrize("intervention", [None, {"V1": "hard"}])
def test_a_cyclic_sample_solves_its_equations_with_independent_noise(intervention):
    for seed in range(10):
        network = random_network(8, seed, model="cyclic", degree=4)
        assert network.cyclic
        drawn = columns(network.sample(10_000, seed, intervention))
        noise = [
            drawn[name] - sum(weight * drawn[parent] for parent, weight in zip(part.parents, part.weights, strict=True))
            for name, part in network.intervened(intervention or {}).mechanisms.items()
        ]
        assert np.cov(noise) == pytest.approx(np.eye(8), abs=0.06)


def test_feedback_without_an_equilibrium_is_refused():
    with pytest.raises(InputError, match="no equilibrium"):
        Network({"a": Additive(("b",), (2,)), "b": Additive(("a",), (1,))}).sample(5)


def test_the_truth_looks_through_hidden_variables():
    parents = {"a": "", "h": "a", "g": "h", "b": "g", "c": "h", "d": "c", "k": "bd"}
    network = Network({name: Additive(tuple(of), (1,) * len(of)) for name, of in parents.items()}, ("h", "g", "k"))
    assert network.truth == {"directed": [["a", "b"], ["a", "c"], ["c", "d"]], "confounded": [["b", "c"]]}
    assert network.sample(3).names == ("a", "b", "c", "d")


@pytest.mark.parametrize("model", MODELS[:3])
def test_random_networks_have_the_size_asked_and_change_by_as_much(model):
    for seed, degree, edges in product(range(8), (0, 2, 100), (1, 4)):
        network = random_network(6, seed, model=model, degree=degree, confounders=2)
        assert (len(network.truth["directed"]), len(network.truth["confounded"])) == (min(15, 3 * degree), 2)
        changed = rewired(network, edges, seed)
        assert len(set(network.arcs) ^ set(changed.arcs)) == edges
        assert not changed.cyclic
        assert np.isfinite(changed.sample(5).values).all()


def test_a_nonlinear_model_is_not_linear():
    gains = []
    for seed in range(10):
        network = random_network(2, seed, model="nonlinear")
        x, y = map(columns(network.sample(5000, seed)).get, network.arcs[0])
        line, curve = (np.var(y - np.polyval(np.polyfit(x, y, degree), x)) for degree in (1, 5))
        gains.append(line / curve)
    assert min(gains) > 1.01
