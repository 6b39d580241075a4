"""Writes the smallest workbooks that are valid, from rows of Python values. `None` is an empty cell."""

import io
import zipfile
from datetime import datetime
from xml.sax.saxutils import escape

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"
_OFFICE = "urn:oasis:names:tc:opendocument:xmlns"


def zipped(parts):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return out.getvalue()


def xlsx(sheets, hidden=()):
    """A sheet is its rows, or the XML of them."""
    numbered = list(enumerate(sheets, 1))
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n}" r:id="s{n}" state="{"hidden" if name in hidden else "visible"}"/>'
        for n, name in numbered
    )
    related = "".join(
        f'<Relationship Id="s{n}" Type="{_RELATIONS}/worksheet" Target="worksheets/sheet{n}.xml"/>' for n, _ in numbered
    )
    root = f'<Relationship Id="w" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    parts = {
        "_rels/.rels": f'<Relationships xmlns="{_PACKAGE}">{root}</Relationships>',
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_PACKAGE}">{related}</Relationships>',
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
    }
    for n, name in numbered:
        rows = sheets[name]
        if not isinstance(rows, str):
            rows = "".join(f'<row r="{r}">{_xlsx_cells(r, row)}</row>' for r, row in enumerate(rows, 1))
        parts[f"xl/worksheets/sheet{n}.xml"] = f'<worksheet xmlns="{_MAIN}"><sheetData>{rows}</sheetData></worksheet>'
    return zipped(parts)


def _xlsx_cells(number, row):
    cells = ""
    for letter, value in zip("ABCDEFGHIJ", row, strict=False):
        if isinstance(value, str):
            cells += f'<c r="{letter}{number}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        elif isinstance(value, datetime):
            days = (value - datetime.fromisoformat("1899-12-30")).total_seconds() / 86_400
            cells += f'<c r="{letter}{number}" s="1"><v>{days}</v></c>'
        elif value is not None:
            cells += f'<c r="{letter}{number}"><v>{value}</v></c>'
    return cells


def ods(sheets):
    """A sheet is its rows, or the XML of them."""
    tables = ""
    for name, rows in sheets.items():
        if not isinstance(rows, str):
            rows = "".join(
                f"<table:table-row>{''.join(map(ods_cell, row or [None]))}</table:table-row>" for row in rows
            )
        tables += f'<table:table table:name="{name}">{rows}</table:table>'
    spaces = " ".join(f'xmlns:{name}="{_OFFICE}:{name}:1.0"' for name in ("office", "table", "text"))
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{_OFFICE}:manifest:1.0"/>',
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )


def ods_cell(value, times=1):
    start = f'<table:table-cell table:number-columns-repeated="{times}"'
    if isinstance(value, str):
        return f'{start} office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
    if isinstance(value, datetime):
        return f'{start} office:value-type="date" office:date-value="{value.isoformat()}"/>'
    return f"{start}/>" if value is None else f'{start} office:value-type="float" office:value="{value}"/>'
