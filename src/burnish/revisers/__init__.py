"""Revisers turn a draft and its gradient into a candidate.

`model.ModelReviser` routes each defect to a tier. Each tier is a `strong.StrongReviser` or a
`small.reviser.SmallReviser`, by its model's profile. An agent, a function or a fixer can revise too.
"""
