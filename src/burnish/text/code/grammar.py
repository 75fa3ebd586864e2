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
    """By the file's ending, or by its `#!` line where it has no ending."""
    if ending := PurePosixPath(path).suffix.lower():
        return _LANGUAGES.get(ending)
    shebang = _SHEBANG.match(text)
    return _INTERPRETERS[shebang[1]] if shebang else None


GRADUALLY_TYPED = {"python", "javascript", "typescript", "tsx"}
"""A change to a type annotation alone does not change what runs."""

EXPLICIT = GRADUALLY_TYPED | {"rust"}
"""A name from another file must be imported, and a member is reached only through its object."""

PROTOTYPED = {"c", "cpp"}
"""A name may be declared several times, and the declarations must agree."""

CONSTRUCTORS = {"__init__", "__new__", "constructor", "initialize", "__construct"}


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


BODIES = _kinds("""
    module program source_file translation_unit compilation_unit
    block statement_block compound_statement statement_list statements body_statement constructor_body do_group then
    class_body interface_body enum_class_body enum_body_declarations annotation_type_body protocol_body
    declaration_list field_declaration_list interface_type import_list import_spec_list var_spec_list
""")
"""Each named child of one of these is a statement or a member."""

LABELLED_BODIES = _kinds("""
    switch_case switch_default case_statement switch_block_statement_group switch_section
    expression_case type_case communication_case default_case
    preproc_if preproc_ifdef preproc_elif preproc_else
""")
"""The same, after a label or a condition."""

MEMBER_LISTS = _kinds("""
    class_body interface_body annotation_type_body protocol_body declaration_list field_declaration_list interface_type
    import_list import_spec_list var_spec_list preproc_if preproc_ifdef
""")
"""The bodies whose parts do not run one after another."""

CLASSES = _kinds("class_definition class module")
"""Whatever body one of these has is a list of members."""

NAMESPACES = _kinds("""
    mod_item foreign_mod_item namespace_definition namespace_declaration linkage_specification
    preproc_if preproc_ifdef import_list import_declaration var_declaration
""")
"""These have members, and are no type."""

FIELDS = _kinds("""
    field_declaration enum_variant enumerator enum_constant enum_assignment enum_member_declaration
    property_signature method_signature method_elem method_definition method_declaration
""")
"""These declare a member wherever they stand."""

IMPORTS = _kinds("""
    import_statement import_from_statement future_import_statement import_declaration import_spec import_header
    use_declaration extern_crate_declaration using_directive using_declaration namespace_use_declaration preproc_include
""")

CLAUSES = _kinds("case_clause rescue ensure else")
"""These stand in a body, but cannot stand alone."""

PREFIXES = _kinds("attribute_item decorator")
"""These belong to the statement that follows them."""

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
"""These give a name to a value."""

WRAPPERS = _kinds("decorated_definition export_statement template_declaration ambient_declaration global_statement")
"""These hold one declaration, and add something before it."""

HOLDERS = _kinds("""
    expression_statement lexical_declaration variable_declaration type_declaration var_declaration const_declaration
""")
"""These often hold just one declaration or assignment."""

DECLARING = (
    *("_definition", "declaration", "_item", "_spec", "_specifier", "_def", "_signature", "_alias"),
    *("local_function_statement", "method", "class", "module"),
)
"""How the kinds that declare a name end."""

COMMENTS = _kinds("comment line_comment block_comment multiline_comment")

STRINGS = _kinds("""
    string string_literal template_string raw_string raw_string_literal interpreted_string_literal
    verbatim_string_literal interpolated_string_expression encapsed_string heredoc_body
    line_string_literal multi_line_string_literal char_literal character_literal rune_literal
""")
