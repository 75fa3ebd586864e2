"""The searches. Each decides on candidates, and says when an attempt is over.

To add one, subclass `base.Search` in a module here, and give it a row in `burnish.strategies`.
"""
