"""The table of integrators, by import path so that only the one in use is loaded."""

INTEGRATORS = {
    "combine": "satcausal.integrators.combine.combine:combine",
    "csat": "satcausal.integrators.combine.combine:csat",
    "sat": "satcausal.integrators.weighted.methods:sat",
    "asp": "satcausal.integrators.weighted.methods:asp",
    "ion": "satcausal.integrators.listing.methods:ion",
    "iod": "satcausal.integrators.listing.methods:iod",
    "slpr": "satcausal.integrators.listing.methods:slpr",
}
"""Each takes a `StudySet`, a `Run` and a `Testing`, and its own options by keyword, and returns a `Record`."""
PAG_INTEGRATORS = {"ion": "satcausal.integrators.listing.methods:ion_from_pags"}
"""Those that also join earlier results. Each takes their records, the knowledge and a `Run`."""
