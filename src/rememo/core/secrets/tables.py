"""Secrets under a column's heading: in Markdown, HTML, a database's output, CSV or aligned text."""

import re
from collections.abc import Iterator

from rememo.core.secrets import names
from rememo.core.secrets.scan import Found, Scan
from rememo.core.secrets.values import Grade, grade, is_expression

_STEMS = ("pass", "pw", "secret", "token", "key", *names.PASSWORDS)
# Each divider of columns, with the pattern of a cell between two.
_CELLS = {
    "</t": r"<t[dh]\b[^<>]*>(?: *<(?!/|t[dh]\b)[^<>]*>)*+([^<]*)",
    "|": r"(?:^|\|)([^|]*)",
    "│": r"(?:^|│)([^│]*)",
    "\t": r"(?:^|\t)([^\t]*)",
    ",": r"(?:^|,)([^,]*)",
    ";": r"(?:^|;)([^;]*)",
    "  ": r"(\S+(?: \S+)*)",
}
_HEADING = r"#|[\w /-]{0,30}[?.]?(?: \([\w ]{1,30}\))?"
_RULE = r"[-+=:|─┬┼┌┐├┤ ]+"
_WRAPPING = " `*\"'\r"


def find(scan: Scan) -> Iterator[Found]:
    if "</tr>" in scan.text:
        scan = Scan(_with_a_line_for_each_row(scan.text))
    return scan.near(_STEMS, _below_heading) if "\n" in scan.text else iter(())


def _with_a_line_for_each_row(html: str) -> str:
    """The text at its old length, so that positions carry over."""
    table = r"<table\b(?:(?!</?table\b).)*"
    return re.sub(
        table,
        lambda found: found[0].replace("\n", " ").replace("</tr>", "    \n"),
        html,
        flags=re.S,
    )


def _below_heading(scan: Scan, start: int, end: int) -> list[Found]:
    before, after = scan.line_before(start), scan.line_after(start)
    line = before + after
    if not (divider := next((d for d in _CELLS if d in line.strip()), "")):
        return []
    cells = list(re.finditer(_CELLS[divider], line))
    headings = [cell[1].strip(_WRAPPING) for cell in cells]
    if not all(re.fullmatch(_HEADING, heading) for heading in headings):
        return []
    if len(re.findall(_CELLS[divider], _row_above(scan, start - len(before)))) == len(cells):
        return []  # It is a row, as in a list of a table's fields.
    if (column := sum(cell.end() <= len(before) for cell in cells)) == len(cells):
        return []  # The word stands after the last cell.
    heading = headings[column].partition(" (")[0]
    if not (
        demand := names.PASSWORD if heading.lower() in names.PASSWORDS else names.demand(heading)
    ):
        return []
    least = max(demand.literal, Grade.DIGITS)  # A plain word may as well describe the secret.
    found = []
    for row in re.compile(r"\n(.*)").finditer(scan.text, start + len(after)):
        if len(values := list(re.finditer(_CELLS[divider], row[1]))) != len(cells):
            if re.fullmatch(_RULE, row[1]):
                continue
            break
        value = values[column][1].strip(_WRAPPING)
        is_value = len(value) >= demand.length and " " not in value and not is_expression(value)
        if is_value and grade(value) >= least:
            place = row.start(1) + row[1].index(value, values[column].start(1))
            found.append((place, place + len(value), demand.kind))
    return found


def _row_above(scan: Scan, line_start: int) -> str:
    """The line above that one, or the one above a rule between them."""
    above = scan.line_before(max(line_start - 1, 0))
    return (
        scan.line_before(max(line_start - len(above) - 2, 0))
        if re.fullmatch(_RULE, above)
        else above
    )
