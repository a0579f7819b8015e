"""What each orientation rule says, in words. The numbers stand for the nodes that the rule used."""

from collections.abc import Sequence

_NO_COLLIDER = "{0} points into {1}, and the tests found {1} no common effect of {0} and {2}"
_WORDS = {
    "collider": "{0} and {2} are separated without {1}, so {1} is a common effect of theirs",
    "Meek 1": _NO_COLLIDER,
    "Meek 2": "{0} causes {1}, which causes {2}, and the other direction would close a cycle",
    "Meek 3": "{1} is no common effect of {0} and {2}, so it causes one of them, and both cause {3}",
    "Meek 4": "the other direction would close a cycle or make {0} a common effect of {1} and {3}",
    "R1": _NO_COLLIDER,
    "R2": "if {2} caused {0}, it would contradict the marks on the way from {0} through {1}",
    "R3": "{1} causes {0} or {2}, and {3} causes neither",
    "R4": "the path {all} is discriminating, so the set that separates its ends settles the marks",
    "R5": "any arrowhead on the cycle {all} would spread round it, so the sample was selected",
    "R6": "no arrowhead can meet the undirected edge between {0} and {1}",
    "R7": "{1} is no common effect of {0} and {2}, whichever mark the circle on the edge from {0} hides",
    "R8": "{0} is an ancestor of {2} through {1}",
    "R9": "an arrowhead at {0} would direct a second route, through {1}, from {0} to {2}",
    "R10": "{1} is no common effect of {0} and {2}, so it directs a route through one of them to a cause of {3}",
    "IC* 2": "genuine causes lead along {all}",
    "knowledge": "the knowledge, or the intervention, allows no other mark",
    "order": "the given order says so",
}


def rule_sentence(step: Sequence[str]) -> str:
    """For a step as a record keeps it: a, the pattern, b, the rule, and the nodes that it used."""
    a, pattern, b, rule, *because = step
    if "*" in pattern:
        end, mark = (b, pattern[2]) if pattern[0] == "*" else (a, pattern[0])
        conclusion = f"The edge between {a} and {b} has {'a tail' if mark == '-' else 'an arrowhead'} at {end}"
    else:
        conclusion = f"{b} --> {a}" if pattern == "<--" else f"{a} {pattern} {b}"
    return f"{conclusion} ({rule}): {_WORDS[rule].format(*because, all=', '.join(because))}."
