"""The process that opens a workbook: the file on standard input, and lines of JSON on standard output.

calamine makes room for every cell between a sheet's corners, and aborts when it can't. A file of 1 KB can ask it for
gigabytes, so it runs where that harms nothing else.
"""

import io
import json
import resource
import sys
import zipfile
from contextlib import suppress
from datetime import datetime
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

MAX_MEMORY_BYTES = 256_000_000
MAX_SECONDS = 5
MAX_UNPACKED_BYTES = 64_000_000
MAX_SHEETS = 50
MAX_CELLS = 500_000
MAX_CHARACTERS = 4_000_000


def main() -> None:
    """Write the visible sheets' names, and then the rows of each, or of the one that the argument names.

    To stop with no word, or to be killed, means that a limit was reached.
    """
    limits = {resource.RLIMIT_DATA: MAX_MEMORY_BYTES, resource.RLIMIT_CPU: MAX_SECONDS, resource.RLIMIT_CORE: 0}
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # It is lower already, or this system has no such limit.
            resource.setrlimit(kind, (most, most))
    file = io.BytesIO(sys.stdin.buffer.read())
    try:
        if zipfile.is_zipfile(file) and sum(p.file_size for p in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
            return
        file.seek(0)
        _write_sheets(CalamineWorkbook.from_filelike(file), json.loads(sys.argv[1]))
    except PasswordError:
        _write({"problem": "This workbook has a password. Save a copy without one."})
    except MemoryError:
        return
    except Exception as error:  # Whatever a damaged file makes either library raise.
        if "limit exceeded" in str(error):
            return
        _write({"problem": "This file is damaged, or isn't a spreadsheet. Save it again as .xlsx, .ods or CSV."})


def _write_sheets(workbook: CalamineWorkbook, wanted: str) -> None:
    names = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ][:MAX_SHEETS]
    _write({"names": [name[:100] for name in names]})
    cells = characters = 0
    for name in names:
        if wanted and name[:100].casefold() != wanted.casefold():
            continue
        sheet, rows = workbook.get_sheet_by_name(name, load_merged_cells=False), []
        if sheet.start is not None:
            # Unlike the rows, the columns that come before the first value are left out.
            margin = [""] * sheet.start[1]
            for line, values in enumerate(sheet.iter_rows(), 1):
                if any(value != "" for value in values):
                    row = margin + [_text(value) for value in values]
                    while not row[-1]:
                        row.pop()
                    cells, characters = cells + len(row), characters + sum(map(len, row))
                    if cells > MAX_CELLS or characters > MAX_CHARACTERS:
                        return
                    rows.append((line, row))
        _write({"name": name[:100], "rows": rows})


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # What a spreadsheet shows: 1500, and 0.3 for 0.1 + 0.2.
    return value.isoformat(" ", "seconds") if isinstance(value, datetime) else str(value)


def _write(message: dict[str, Any]) -> None:
    sys.stdout.buffer.write(json.dumps(message, ensure_ascii=False).encode() + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
