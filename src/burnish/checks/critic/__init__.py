"""A model or a function as the critic: it judges a draft by a rubric or by feedback, and reviews changes."""
