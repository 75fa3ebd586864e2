"""Which grammar reads a file, and what the grammars call the parts of a program.

The grammars mostly agree on their names, so one table of each kind serves them all.
"""

from pathlib import PurePosixPath

from burnish.text.patterns import regex

_ENDINGS = {
    "python": ".py .pyi .pyw",
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "c": ".c",
    "cpp": ".h .cc .cpp .cxx .hh .hpp .hxx",
    "csharp": ".cs",
    "kotlin": ".kt .kts",
    "swift": ".swift",
    "ruby": ".rb .rake",
    "php": ".php",
    "bash": ".sh .bash",
}
_LANGUAGES = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}
_INTERPRETERS = {"python": "python", "node": "javascript", "ruby": "ruby", "bash": "bash", "sh": "bash"}
_SHEBANG = regex(r"#![^\n]{0,80}?\b(python|node|ruby|bash|sh)[\d.]*\b")


def language_of(path: str, text: str) -> str | None:
    """Name the file's language by its extension, or by its `#!` line where it has none."""
    if ending := PurePosixPath(path).suffix.lower():
        return _LANGUAGES.get(ending)
    shebang = _SHEBANG.match(text)
    return _INTERPRETERS[shebang[1]] if shebang else None


GRADUALLY_TYPED = {"python", "javascript", "typescript", "tsx"}
"""Languages in which a change to a type annotation alone does not change what runs."""

EXPLICIT = GRADUALLY_TYPED | {"rust"}
"""Languages in which another file's name must be imported, and a member is reached only through its object."""

PROTOTYPED = {"c", "cpp"}
"""Languages in which a name may be declared several times, and the declarations must agree."""

CONSTRUCTORS = {"__init__", "__new__", "constructor", "initialize", "__construct"}


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


BODIES = _kinds("""
    module program source_file translation_unit compilation_unit
    block statement_block compound_statement statement_list statements body_statement constructor_body do_group then
    class_body interface_body enum_class_body enum_body_declarations annotation_type_body protocol_body
    declaration_list field_declaration_list interface_type import_list import_spec_list var_spec_list
""")
"""Node kinds whose named children are each a statement or a member."""

LABELLED_BODIES = _kinds("""
    switch_case switch_default case_statement switch_block_statement_group switch_section
    expression_case type_case communication_case default_case
    preproc_if preproc_ifdef preproc_elif preproc_else
""")
"""Node kinds that hold statements or members after a label or a condition."""

MEMBER_LISTS = _kinds("""
    class_body interface_body annotation_type_body protocol_body declaration_list field_declaration_list interface_type
    import_list import_spec_list var_spec_list preproc_if preproc_ifdef
""")
"""The bodies whose parts do not run one after another."""

CLASSES = _kinds("class_definition class module")
"""Node kinds whose body, of whatever kind, is a list of members."""

NAMESPACES = _kinds("""
    mod_item foreign_mod_item namespace_definition namespace_declaration linkage_specification
    preproc_if preproc_ifdef import_list import_declaration var_declaration
""")
"""Node kinds that have members but are not types."""

FIELDS = _kinds("""
    field_declaration enum_variant enumerator enum_constant enum_assignment enum_member_declaration
    property_signature method_signature method_elem method_definition method_declaration
""")
"""Node kinds that declare a member wherever they stand."""

IMPORTS = _kinds("""
    import_statement import_from_statement future_import_statement import_declaration import_spec import_header
    use_declaration extern_crate_declaration using_directive using_declaration namespace_use_declaration preproc_include
""")

CLAUSES = _kinds("case_clause rescue ensure else")
"""Node kinds that stand in a body, but are not statements on their own."""

PREFIXES = _kinds("attribute_item decorator")
"""Node kinds that belong to the statement that follows them."""

FUNCTIONS = _kinds("""
    function_definition function_declaration generator_function_declaration function_item local_function_statement
    method_definition method_declaration method singleton_method
    constructor_declaration compact_constructor_declaration secondary_constructor init_declaration
""")

CALLBACKS = _kinds("""
    arrow_function function_expression generator_function func_literal closure_expression
    lambda lambda_expression lambda_literal anonymous_function do_block
""")

BINDINGS = _kinds("""
    variable_declarator assignment_expression assignment field_definition public_field_definition pair var_spec
""")
"""Node kinds that give a name to a value."""

WRAPPERS = _kinds("decorated_definition export_statement template_declaration ambient_declaration global_statement")
"""Node kinds that hold one declaration, and add something before it."""

HOLDERS = _kinds("""
    expression_statement lexical_declaration variable_declaration type_declaration var_declaration const_declaration
""")
"""Node kinds that often hold just one declaration or assignment."""

DECLARING = (
    *("_definition", "declaration", "_item", "_spec", "_specifier", "_def", "_signature", "_alias"),
    *("local_function_statement", "method", "class", "module"),
)
"""The suffixes of the node kinds that declare a name."""

COMMENTS = _kinds("comment line_comment block_comment multiline_comment")

STRINGS = _kinds("""
    string string_literal template_string raw_string raw_string_literal interpreted_string_literal
    verbatim_string_literal interpolated_string_expression encapsed_string heredoc_body
    line_string_literal multi_line_string_literal char_literal character_literal rune_literal
""")
