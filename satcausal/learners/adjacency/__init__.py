"""The search for separating sets, and the colliders that they show."""
