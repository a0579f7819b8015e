"""Whether findings fit some acyclic causal graph, by SAT with clauses added as candidate graphs fail."""
