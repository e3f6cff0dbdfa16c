"""Helpers that the tests of `read_table` share."""

import io

import openpyxl

import edm_widgets as edm


def read_content(content, **options):
    """Call `read_table` on the text or bytes of a file."""
    return edm.read_table(content if isinstance(content, bytes) else content.encode(), **options)


def build_workbook(**sheets):
    """Return a workbook with a worksheet for each keyword, whose value is a list of rows."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def save_workbook(workbook):
    """Return the bytes of `workbook` as an xlsx file."""
    workbook.save(file := io.BytesIO())
    return file.getvalue()
