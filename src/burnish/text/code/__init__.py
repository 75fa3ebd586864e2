"""Read code: its statements, functions, comments and strings, and whether it parses.

Each question is put to a real parser where the language has one, and is otherwise answered from
indentation. Offsets are in characters.
"""

from burnish.text.code.enclosing import function_around, function_name, statement_around
from burnish.text.code.literals import comments, string_around
from burnish.text.code.validity import parses

__all__ = ["comments", "function_around", "function_name", "parses", "statement_around", "string_around"]
