"""Parse source code, find its definitions, and reduce them to what a formatter cannot alter.

The grammars' node types do not clash, so all languages share each table of them.
"""

from __future__ import annotations

import re
import time
from functools import cache
from importlib import import_module
from posixpath import splitext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence

    from tree_sitter import Language, Node, Tree

# Parsing

# The package, and the function in it that returns the grammar.
_GRAMMARS = {
    suffix: (package, function)
    for suffixes, package, function in [
        (".py .pyi", "tree_sitter_python", "language"),
        (".js .jsx .mjs .cjs", "tree_sitter_javascript", "language"),
        (".ts .mts .cts", "tree_sitter_typescript", "language_typescript"),
        (".tsx", "tree_sitter_typescript", "language_tsx"),
        (".go", "tree_sitter_go", "language"),
        (".rs", "tree_sitter_rust", "language"),
        (".java", "tree_sitter_java", "language"),
    ]
    for suffix in suffixes.split()
}
SUFFIXES = tuple(_GRAMMARS)

# Recovering from syntax errors takes quadratic time, so a size limit is not enough.
_MAX_SECONDS = 1.0
_CHUNK = 1024


def parse(path: str, data: bytes) -> Tree | None:
    """The syntax tree, or None for a language with no grammar here or a file too slow to parse."""
    grammar = _GRAMMARS.get(splitext(path)[1])
    if grammar is None:
        return None
    from tree_sitter import Parser

    parser = Parser(_language(*grammar))
    deadline = time.thread_time() + _MAX_SECONDS

    def read(offset: int, _position: object) -> bytes:
        return data[offset : offset + _CHUNK] if time.thread_time() < deadline else b""

    tree = parser.parse(read)
    # The second pass reuses the first, and gives a tree that needs no callback for its text.
    return parser.parse(data, tree) if time.thread_time() < deadline else None


@cache
def _language(package: str, function: str) -> Language:
    from tree_sitter import Language

    return Language(getattr(import_module(package), function)())


# Definitions

_MAX_NESTING = 6  # A qualified name repeats every name around it, so depth costs quadratic memory.
_FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function"}
_FUNCTIONS = {
    *("function_definition", "function_declaration", "generator_function_declaration"),
    *("function_signature", "function_item", "function_signature_item", "macro_definition"),
    *("method_definition", "method_declaration", "method_signature", "method_elem"),
    *("abstract_method_signature", "constructor_declaration", "compact_constructor_declaration"),
}
_TYPES = {
    *("class_definition", "class_declaration", "abstract_class_declaration", "record_declaration"),
    *("interface_declaration", "annotation_type_declaration", "enum_declaration"),
    *("type_alias_declaration", "type_spec", "type_alias", "type_item", "associated_type"),
    *("struct_item", "enum_item", "union_item", "trait_item", "mod_item", "internal_module"),
}
_VALUES = {
    *("variable_declarator", "const_spec", "var_spec", "const_item", "static_item"),
    *("field_declaration", "public_field_definition", "property_signature"),
    *("enum_constant", "enum_variant", "enum_assignment"),
}
_NAME_FIELDS = dict.fromkeys(_FUNCTIONS | _TYPES | _VALUES, "name") | {
    "assignment": "left",
    "type_alias_statement": "left",
    "field_definition": "property",
}
# Kinds of node whose inner definitions are local, and so cannot be cited.
_OPAQUE = {
    *_FUNCTIONS,
    *_FUNCTION_VALUES,
    *("func_literal", "lambda_expression", "closure_expression", "static_initializer"),
    *("arguments", "argument_list", "for_statement", "for_in_statement"),
}
_PREFIXES = {"decorator", "attribute_item"}


def find_definitions(root: Node) -> dict[str, list[Node]]:
    """Nodes by qualified name. Overloads and conditional definitions share one name."""
    found: dict[str, list[Node]] = {}
    pending: list[tuple[Node, tuple[str, ...]]] = [(root, ())]
    while pending:
        node, scope = pending.pop()
        scope += _receiver(node)
        names = _names(node)
        for name in names:
            found.setdefault(".".join((*scope, name)), []).append(node)
        if node.type not in _OPAQUE and len(scope) < _MAX_NESTING:
            # In Python's `a = b = 1` the second assignment is a child of the first, not a member.
            inner = scope if node.type == "assignment" else (*scope, *names[:1])
            pending += [(child, inner) for child in reversed(node.named_children)]
    return found


def parts_of(definition: Node) -> list[Node]:
    """The definition, and the nodes before it that decide what it means."""
    siblings = definition.parent.children if definition.parent else [definition]
    before = siblings[: siblings.index(definition)]
    if definition.type == "variable_declarator":  # `const`, or Java's modifiers and type
        return [node for node in before if node.type != definition.type] + [definition]
    if definition.type == "const_spec":  # With Go's iota, the position is the value.
        value = definition.child_by_field_name("value")
        return [*before, definition] if value is None or "iota" in _text(value) else [definition]
    parts = [definition]
    for node in reversed(before):
        if node.type in _PREFIXES:
            parts.insert(0, node)
        elif not node.is_extra and node.type not in ("export", "default"):
            break
    return parts


def _names(node: Node) -> list[str]:
    if field := _NAME_FIELDS.get(node.type):
        return [
            name for child in node.children_by_field_name(field) for name in _bound_names(child)
        ]
    if node.type == "pair":
        value, key = node.child_by_field_name("value"), node.child_by_field_name("key")
        return _bound_names(key) if key and value and value.type in _FUNCTION_VALUES else []
    if node.type == "assignment_expression":
        target = _text(node.child_by_field_name("left")).removeprefix("module.")
        if target.startswith("exports.") or ".prototype." in target:
            return [target.removeprefix("exports.").replace(".prototype.", ".")]
    return []


def _bound_names(target: Node) -> list[str]:
    """The plain names that a declaration binds: none for `self.x`, two for `a, b`."""
    if target.type in ("pattern_list", "tuple_pattern"):
        return [_text(child) for child in target.named_children if child.type == "identifier"]
    if target.type == "type":
        return [_text(target).partition("[")[0]]
    return [_text(target)] if target.type.endswith("identifier") else []


def _receiver(node: Node) -> tuple[str, ...]:
    """The type that a Go method or a Rust `impl` block belongs to."""
    if node.type == "impl_item":
        owner = node.child_by_field_name("type")
    elif node.type == "method_declaration":
        owner = node.child_by_field_name("receiver")
    else:
        return ()
    while owner and owner.named_children:
        inner = owner.child_by_field_name("type") or owner.child_by_field_name("name")
        owner = inner or owner.named_children[0]
    return (_text(owner),) if owner else ()


def _text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


# Code without its layout

# Punctuation to ignore: the tree already has its meaning, and formatters add and remove it.
_PUNCTUATION = {"(", ")", ",", ";", "\n"}
# Nodes in which that punctuation does matter: `[a, , b]`, `vec![0; 5]`, `for (; a;)`.
_SEPARATORS_MATTER = {"array", "array_pattern", "array_expression", "token_tree", "for_statement"}
_WRAPPERS = {
    *("parenthesized_expression", "parenthesized_type"),
    *("formal_parameters", "required_parameter"),
}
_SYNONYMS = {"expression_list": "tuple", "pattern_list": "tuple_pattern"}
_STRINGS = {"string", "concatenated_string"}
_NUMBERS = {"integer", "float", "number"}
_ESCAPE = re.compile(rb"\\(x\w{2}|u\w{4}|U\w{8}|.)", re.DOTALL)
_STRING_TEXT = {"string_content", "string_fragment", "escape_sequence"}


def without_layout(nodes: Sequence[Node], source: bytes) -> bytes:
    """The shape and the tokens of the code, without its layout and comments."""
    tokens: list[bytes] = []
    # A stack, since a long chain of operators nests deeper than Python can recurse.
    pending: list[Node | bytes] = [node for node in reversed(nodes) if not _is_layout(node)]
    while pending:
        node = pending.pop()
        if isinstance(node, bytes):
            tokens.append(node)
        elif node.child_count == 0:
            tokens.append(_token(node, source))
        elif node.type in _STRINGS:
            pending += reversed(_respell_string(node, source))
        elif _only_wraps(node):
            pending += reversed(_contents(node, source))
        elif node.type == "union_type" and node.children[0].type == "|":  # on a wrapped line
            pending += reversed(_contents(node, source)[1:])
        else:
            tokens.append(b"(" + _SYNONYMS.get(node.type, node.type).encode())
            pending += [b")", *reversed(_contents(node, source))]
    return b"\0".join(filter(None, tokens))


def _contents(node: Node, source: bytes) -> list[Node | bytes]:
    """The children that carry meaning, and any text for which the grammar makes no node."""
    contents: list[Node | bytes] = []
    separators = _meaningful_separators(node)
    position = node.start_byte
    for child in node.children:
        if gap := source[position : child.start_byte].strip(b" \t\n\\"):
            contents.append(gap)
        position = child.end_byte
        if not _is_layout(child) or child in separators:
            contents.append(child)
    if gap := source[position : node.end_byte].strip():
        contents.append(gap)
    return contents


def _only_wraps(node: Node) -> bool:
    if node.type == "tuple_pattern":  # `(a)`, unlike `(a,)`
        return node.child_count == len("(a)")
    return node.type in _WRAPPERS


def _is_layout(node: Node) -> bool:
    if node.is_extra:
        return not node.is_error
    if node.type == "expression_statement" and node.child_count == 1:  # Python's docstring
        first = node.children[0]
        return first.type == "string" and first.children[0].type == "string_start"
    if node.type == "argument_list" and node.named_child_count == 0:  # `class A():`
        return True
    if node.type == "jsx_text":
        return not (node.text or b"").strip()
    return node.type in _PUNCTUATION


def _meaningful_separators(node: Node) -> set[Node]:
    if node.type == "subscript" and len(node.children_by_field_name("subscript")) == 1:
        return {child for child in node.children if child.type == ","}  # `x[1,]` is not `x[1]`
    if node.type not in _SEPARATORS_MATTER:
        return set()
    inner = [child for child in node.children[:-1] if not child.is_extra]
    if inner and inner[-1].type == ",":
        inner.pop()
    return {child for child in inner if child.type in (",", ";")}


def _token(node: Node, source: bytes) -> bytes:
    text = source[node.start_byte : node.end_byte]
    if node.type in _NUMBERS:
        return _respell_number(text)
    if node.type == "jsx_text":
        return b" ".join(text.split())
    return text


def _respell_number(text: bytes) -> bytes:
    """A number in one spelling: `0xFF` is `0xff`, `.5` is `0.5`, and `4.` is `4.0`."""
    digits, e, exponent = text.lower().partition(b"e")
    return (digits.strip(b"0") if b"." in digits else digits) + e + exponent.lstrip(b"+")


def _respell_string(node: Node, source: bytes) -> list[Node | bytes]:
    """Runs of text and the expressions between them, whatever the quotes and the line breaks."""
    pieces = node.children if node.type == "concatenated_string" else [node]
    contents: list[Node | bytes] = []
    prefixes: set[int] = set()
    run = bytearray()
    for part in (part for piece in pieces for part in piece.children):
        text = source[part.start_byte : part.end_byte]
        if part.type == "string_start":
            prefixes.update(text.lower().translate(None, b"fu\"'"))
        elif part.type in _STRING_TEXT:
            run += text if ord("r") in prefixes else _ESCAPE.sub(_respell_escape, text)
        elif part.is_named and part.type != "string_end":
            contents += [bytes(run), part]
            run.clear()
    return [b"(string " + bytes(sorted(prefixes)), *contents, bytes(run), b")"]


def _respell_escape(escape: re.Match[bytes]) -> bytes:
    if escape[1] in (b'"', b"'"):
        return escape[1]
    return escape[0].lower() if len(escape[1]) > 1 else escape[0]
